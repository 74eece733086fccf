autocmd BufRead,BufNewFile *.fus setfiletype fus
