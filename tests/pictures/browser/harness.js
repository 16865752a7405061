// Makes pages in a folder of their own, and opens them. MPISIM_BIN names the folder of the commands.
'use strict';

const assert = require('node:assert/strict');
const {spawnSync} = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const {it} = require('node:test');
const {Browser} = require('./browser');

const ROOT = path.join(__dirname, '../../..');
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'mpisim-pages-'));
const pages = new Map();
let browser;

const inFolder = name => path.join(folder, name);

function run(command, ...words) {
  return spawnSync(path.join(process.env.MPISIM_BIN, command), words, {cwd: folder, encoding: 'utf8'});
}

// One of ../programs, compiled on first use.
function program(name) {
  if (!fs.existsSync(inFolder(name))) {
    fs.copyFileSync(path.join(__dirname, '../programs', `${name}.c`), inFolder(`${name}.c`));
    assert.equal(run('mpicc', '-g', '-o', name, `${name}.c`).status, 0);
  }
  return `./${name}`;
}

// The file that a command writes with --html; `status` is the one that it must end with.
function pageOf(status, command, ...words) {
  const key = JSON.stringify([command, words]);
  if (!pages.has(key)) {
    const file = inFolder(`page-${pages.size}.html`);
    const result = run('mpisim', command, '--html', file, ...words);
    assert.equal(result.status, status, result.stderr);
    pages.set(key, file);
  }
  return pages.get(key);
}

// `body` gets the browser. No page may have an error or ask the network for anything.
function test(name, body) {
  it(name, async () => {
    await body(browser);
    assert.deepEqual([...browser.errors.splice(0), ...browser.requests.splice(0)], []);
  });
}

async function start(browserName) {
  fs.mkdirSync(inFolder('downloads'));
  browser = await Browser.launch(browserName, inFolder('downloads'));
}

async function stop() {
  await browser?.close();
  fs.rmSync(folder, {recursive: true, maxRetries: 5});
}

module.exports = {ROOT, inFolder, run, program, pageOf, test, start, stop};
