// node all.js chromium|firefox
'use strict';

const {describe, before, after} = require('node:test');
const {start, stop} = require('./harness');

describe(`pages in ${process.argv[2]}`, () => {
  before(() => start(process.argv[2]));
  after(stop);
  for (const part of ['execution', 'faults', 'times', 'controls', 'scaling', 'feedback']) describe(part, () => { require(`./${part}`); });
});
