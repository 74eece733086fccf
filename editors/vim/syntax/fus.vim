if exists("b:current_syntax")
  finish
endif

syntax keyword fusKeyword at boundary check decompose else evolve field filter grid if import let output param pipeline print repeat return run solve start stencil stop then using where while
syntax keyword fusOperator and not or
syntax keyword fusBoolean false true
syntax match fusKeyword /\<extern\>\ze\s\+\k\+\s*(/
syntax match fusType /\%(:\s*\)\@<=\<\%(bool\|int\|real\|complex\|text\|list\)\>\%(\s*(\)\@!/
syntax match fusFunction /\<\%(extern\>\)\@!\K\k*\ze(/
syntax match fusNumber /\%(\<\d\+\.\?\d*\|\.\d\+\)\%([eEdD][+-]\?\d\+\)\?i\?/
syntax match fusString /"[^"]*"/
syntax match fusComment /#.*/ contains=@Spell

highlight default link fusKeyword Keyword
highlight default link fusOperator Operator
highlight default link fusBoolean Boolean
highlight default link fusType Type
highlight default link fusFunction Function
highlight default link fusNumber Number
highlight default link fusString String
highlight default link fusComment Comment

let b:current_syntax = "fus"
