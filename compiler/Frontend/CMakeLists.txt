fusion_library(FusionFrontend . FusionField)
