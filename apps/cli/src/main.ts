import { Command } from 'commander';
import { runProgram } from './program';
import { addUp } from './up/up';

const program = new Command('kimo').description('Write, check and run capture-the-flag challenges on KIMO.');

// Each command is a function that adds itself: `addValidate(program);`.

addUp(program);

void runProgram(program);
