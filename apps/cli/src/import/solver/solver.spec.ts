import { SOLVER_BUILD } from '../challenge';
import { type Files, importFiles, importOne } from '../testing/folders';

const FLAG = 'ctf{s0lv3d_f0r_r34l}';
const SERVER = 'FROM python:3.12\nCOPY app.py flag.txt /\nEXPOSE 80\n';
const SOLVER = 'FROM python:3.12\nCOPY . /solver\nEXPOSE 4444\n';
const shop = (files: Files = {}): Files => ({
  'shop/Dockerfile': SERVER,
  'shop/app.py': '',
  'shop/flag.txt': FLAG,
  'shop/kimo.yaml': 'check: {image: ./pwn-it, timeout: 30s}',
  'shop/pwn-it/Dockerfile': SOLVER,
  'shop/pwn-it/solve.py': 'print(1)',
  ...files,
});

describe('check.image', () => {
  it('builds a folder, under a name of its own, and takes it for no challenge or container', async () => {
    const { spec, builds, notes, valid } = await importOne(shop(), { registry: 'registry.example/ctf' });
    expect(spec.check).toEqual({ image: 'registry.example/ctf/shop-solver:dev', timeout: '30s' });
    expect(builds.map(({ container, context }) => [container, context])).toEqual([
      ['main', '/event/shop'],
      [SOLVER_BUILD, '/event/shop/pwn-it'],
    ]);
    expect(notes).not.toMatch(/pwn-it|check\.image/);
    expect(valid).toBe(true);
  });

  it('never shares an image with a container named solver', async () => {
    const { spec } = await importOne(shop({ 'shop/compose.yaml': 'services: {solver: {build: ., ports: ["80"]}}' }));
    expect([spec.container.image, spec.check?.image]).toEqual(['shop-solver:dev', 'shop-solver-2:dev']);
  });

  it.each<[string, Files]>([
    ['has a Compose file', { 'shop/pwn-it/compose.yaml': 'services: {a: {build: .}}' }],
    ['lies beside the challenge', { 'shop/kimo.yaml': 'check: {image: ../shop-poc}', 'shop-poc/Dockerfile': SOLVER }],
    [
      'is named in the defaults',
      { 'shop/kimo.yaml': '', 'kimo.yaml': 'check: {image: ./poc}', 'poc/Dockerfile': SOLVER },
    ],
  ])('finds one challenge when the solver %s', async (_, files) => {
    const { name, builds } = await importOne(shop(files));
    expect([name, builds.at(-1)?.container]).toEqual(['shop', SOLVER_BUILD]);
  });

  it('refuses to import the solver itself', async () => {
    await expect(importFiles(shop(), 'shop/pwn-it')).rejects.toThrow('is a solver, and not a challenge');
  });

  it.each([
    ['check: {image: ./typo}', /kimo\.yaml:1:.*check\.image names the folder .*typo, which does not exist/],
    ['check: {image: ./notes}', /notes, which has no Dockerfile/],
    ['check: {timeout: 1m}', /check must have an image/],
    ['check: {image: ./pwn-it, timeout: soon}', /check\.timeout/],
  ])('refuses %s', async (yaml, message) => {
    await expect(importFiles(shop({ 'shop/kimo.yaml': yaml, 'shop/notes/a': '' }))).rejects.toThrow(message);
  });

  it('pulls any other image, and notes a folder that lacks its dot', async () => {
    const { spec, builds, notes } = await importOne(shop({ 'shop/kimo.yaml': 'check: {image: pwn-it}' }));
    expect([spec.check, builds.length]).toEqual([{ image: 'pwn-it' }, 1]);
    expect(notes).toContain('write ./pwn-it');
  });

  it('gives defaults only to the challenges that have a solver', async () => {
    const files = shop({ 'kimo.yaml': 'check: {gate: true, timeout: 5m}', 'blog/Dockerfile': 'FROM nginx\nEXPOSE 80' });
    const { challenges } = await importFiles(files);
    expect(challenges.map(({ template }) => template.spec.check)).toEqual([
      undefined,
      { image: 'shop-solver:dev', gate: true, timeout: '30s' },
    ]);
  });
});

describe('warnings', () => {
  const copiesAll = 'FROM python:3.12\nCOPY . /app\nEXPOSE 80\n';
  const inTwoStages = 'FROM gcc AS build\nCOPY . /src\nFROM python:3.12\nCOPY --from=build /src/app.py /\nEXPOSE 80\n';

  it.each<[string, Files, RegExp | undefined]>([
    ['COPY .', { 'shop/Dockerfile': copiesAll }, /^todo check\.image: .* \/app\/pwn-it\/.* list pwn-it in/m],
    ['COPY . with .dockerignore', { 'shop/Dockerfile': copiesAll, 'shop/.dockerignore': 'pwn-it' }, undefined],
    ['a stage that is left behind', { 'shop/Dockerfile': inTwoStages }, undefined],
    [
      'a bind mount',
      { 'shop/compose.yaml': 'services: {web: {build: ., ports: ["80"], volumes: [".:/app"]}}' },
      /^todo check\.image: web mounts a copy of the solver/m,
    ],
    ['the flag in a file', { 'shop/pwn-it/solve.py': `print("${FLAG}")` }, /holds the flag in \/solver\/solve\.py/],
    ['the flag in ENV', { 'shop/pwn-it/Dockerfile': `FROM python\nENV WANT=${FLAG}` }, /flag in the variable WANT/],
    ['the flag in CMD', { 'shop/pwn-it/Dockerfile': `FROM python\nCMD echo ${FLAG}` }, /flag in its command/],
  ])('%s', async (_, files, warning) => {
    const { notes } = await importOne(shop(files));
    if (warning) expect(notes).toMatch(warning);
    else expect(notes).not.toContain('check.image');
    expect(notes).not.toContain(FLAG);
  });
});
