import { Command } from 'commander';
import { addBackupCommand } from './backup/backup.command';
import { addRestoreCommand } from './backup/restore.command';
import { runProgram } from './command-line/run-program';
import { addDeployCommand } from './deploy/deploy.command';
import { addDevCommand } from './dev/dev.command';
import { addDoctorCommand } from './doctor/doctor.command';
import { addFlagsCommand } from './flags/flags.command';
import { addExportCommand } from './export/export.command';
import { addImageCommand } from './image/image.command';
import { addImportCommand } from './import/import.command';
import { addInstancesCommand } from './instances/instances.command';
import { addRehearseCommand } from './rehearse/rehearse.command';
import { addSecretsCommand } from './secrets/secrets.command';
import { addTestCommand } from './test/test.command';
import { addTokenCommand } from './token/token.command';
import { addUpCommand } from './up/up.command';
import { addValidateCommand } from './validate/validate.command';

const program = new Command('kimo').description('Write, check and run capture-the-flag challenges on KIMO.');

addUpCommand(program);
addSecretsCommand(program);
addValidateCommand(program);
addImportCommand(program);
addImageCommand(program);
addDevCommand(program);
addTestCommand(program);
addDeployCommand(program);
addDoctorCommand(program);
addRehearseCommand(program);
addTokenCommand(program);
addInstancesCommand(program);
addFlagsCommand(program);
addBackupCommand(program);
addRestoreCommand(program);
addExportCommand(program);

void runProgram(program);
