"""`--capture` and `fusionc replay`: one statement of a run, saved, and then run alone."""
