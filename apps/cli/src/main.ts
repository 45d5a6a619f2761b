import { Command } from 'commander';
import { addImport } from './import/command';
import { runProgram } from './program';
import { addToken } from './token/command';
import { addSecrets } from './up/secrets';
import { addUp } from './up/up';
import { addValidate } from './validate/command';

const program = new Command('kimo').description('Write, check and run capture-the-flag challenges on KIMO.');

addUp(program);
addSecrets(program);
addValidate(program);
addImport(program);
addToken(program);

void runProgram(program);
