// The grammar of `.fus` specs. It is a little wider than the language: what may stand in a bracket,
// for instance, is checked on the tree, where a better message can be given.
//
// It holds no actions, and must build with ANTLR 4.7 and 4.13.
grammar Fusion;

// `extern` is no reserved word. The lexer makes this token of it where a name follows on its line.
tokens { EXTERN }

spec : ';'* declaration* EOF ;

// Line breaks are white space. At these two rules the error strategy demands that a separator, a
// closing brace or a new line come next.
itemEnd  : ';'* ;
entryEnd : (';' | ',')* ;

// Declarations

declaration
  : ( param | grid | field | boundary | let | stencil | filter | pipeline | decompose | check
    | importFile | startBlock | run | output | external
    ) itemEnd
  ;

param      : 'param' NAME typeName? '=' expression ;
grid       : 'grid' NAME '{' (';' | ',')* axis* '}' ;
axis       : NAME '=' call entryEnd ;
field      : 'field' NAME bracket? typeName? ('=' expression)? ;
typeName   : ':' NAME ;
boundary   : 'boundary' NAME axisNames '=' call (',' call)? ;
let        : 'let' NAME (parameters '=' body | '=' expression) ;
stencil    : 'stencil' NAME parameters '=' body ;
filter     : 'filter' NAME arguments '=' body ;
pipeline   : 'pipeline' NAME parameters block ;
decompose  : 'decompose' NAME axisNames ;
check      : 'check' expression ',' TEXT ;
importFile : 'import' TEXT ;
startBlock : 'start' block ;
run        : 'run' arguments block ;
output     : 'output' NAME arguments? '{' (';' | ',')* item* '}' ;
external   : EXTERN NAME parameters typeName ;
item       : NAME ('=' expression)? entryEnd ;

parameters : '(' (NAME (',' NAME)* ','?)? ')' ;
axisNames  : '[' (NAME (',' NAME)* ','?)? ']' ;
body       : '{' ';'* (let itemEnd)* 'return' expression ';'? '}' | expression ;

// Statements

block : '{' ';'* statement* '}' ;

statement
  : ( let | check | call | assignment | ifBlock | headedBlock | print | stopRun | evolve | solve
    ) itemEnd
  ;

assignment    : NAME (op=('=' | '+=' | '-=' | '*=') | op='\'' '=') expression where? ;
where         : 'where' expression ;
ifBlock       : 'if' expression block ('else' (ifBlock | block))? ;
headedBlock   : ('while' | 'repeat' | 'at') expression block ;
print         : 'print' expression (',' expression)* ;
stopRun       : 'stop' ;
evolve        : 'evolve' call block ;
solve         : 'solve' (equations | equation) ('using' NAME arguments?)? ;
equations     : '{' ';'* equationEntry* '}' ;
equationEntry : equation itemEnd ;
equation      : NAME ':' sum op='==' sum where? ;

// Formulas, loosest first. Chains are loops, so that a long formula makes a shallow tree.

expression  : 'if' expression 'then' expression 'else' expression | disjunction ;
disjunction : conjunction (ops+='or' conjunction)* ;
conjunction : negation (ops+='and' negation)* ;
negation    : 'not' negation | comparison ;
comparison  : sum (ops+=('==' | '!=' | '<' | '<=' | '>' | '>=') sum)* ;
sum         : term (ops+=('+' | '-') term)* ;
term        : unary (ops+=('*' | '/' | '//' | '%') unary)* ;
unary       : op=('-' | '+') unary | postfix (op=('^' | '**') unary)? ;
postfix     : primary bracket* ;

primary
  : NUMBER | TEXT | 'true' | 'false'
  | NAME arguments?
  | '(' expression ')'
  | '[' (expression (',' expression)* ','?)? ']'
  ;

call      : NAME arguments ;
arguments : '(' (argument (',' argument)* ','?)? ')' ;
bracket   : '[' (argument (',' argument)* ','?)? ']' ;
argument  : (label=(NAME | 'using' | 'where') ':')? expression ;

// Tokens. Every character belongs to one, so the lexer never fails: the parser reports the last
// three, which no rule takes.

NUMBER  : (DIGIT+ '.'? DIGIT* | '.' DIGIT+) ([eEdD] [+\-]? DIGIT+)? 'i'? ;
NAME    : LETTER (LETTER | DIGIT)* ;
TEXT    : '"' ~["\n]* '"' ;
COMMENT : '#' ~'\n'* -> channel(HIDDEN) ;
SPACE   : [\t-\r\u001C-\u0020\u0085\u00A0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000]+ -> skip ;

BAD_NUMBER    : NUMBER (LETTER | DIGIT | '.')+ ;
UNCLOSED_TEXT : '"' ~["\n]* ;
STRAY         : '&&' | '||' | . ;

fragment DIGIT : [0-9] ;
// Anything outside ASCII but white space. Which of these are letters is checked afterwards.
fragment LETTER
  : [A-Za-z_]
  | ~[\u0000-\u007F\u0085\u00A0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000]
  ;
