// One tab of a headless browser, used as a reader would use it.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const {pathToFileURL} = require('node:url');
const puppeteer = require('puppeteer-core');

const LAPTOP = {width: 1280, height: 720};
const PHONE = {width: 390, height: 700};

function onPath(...names) {
  const folders = process.env.PATH.split(path.delimiter);
  const found = names.flatMap(name => folders.map(folder => path.join(folder, name))).find(file => fs.existsSync(file));
  if (!found) throw new Error(`${names.join(' or ')} must be on PATH`);
  return found;
}

const LAUNCH_OPTIONS = {
  chromium: downloads => ({
    browser: 'chrome',
    executablePath: onPath('chromium', 'chromium-browser'),
    pipe: true,
    downloadBehavior: {policy: 'allow', downloadPath: downloads},
    // Chromium's sandbox refuses to start as root.
    args: ['--disable-gpu', '--disable-quic', '--disable-component-update', '--disable-smooth-scrolling',
           ...(process.getuid() === 0 ? ['--no-sandbox'] : [])],
  }),
  firefox: downloads => ({
    browser: 'firefox',
    executablePath: onPath('firefox-esr', 'firefox'),
    extraPrefsFirefox: {'browser.download.folderList': 2, 'browser.download.dir': downloads, 'general.smoothScroll': false,
                        'browser.download.alwaysOpenPanel': false},
  }),
};

class Browser {
  // `name` is 'chromium' or 'firefox'. No step has a time limit, so that a busy machine fails no test.
  static async launch(name, downloads) {
    const application = await puppeteer.launch({...LAUNCH_OPTIONS[name](downloads), timeout: 0, protocolTimeout: 0});
    return new Browser(name, application, await application.newPage(), downloads);
  }

  constructor(name, application, tab, downloads) {
    Object.assign(this, {name, application, tab, downloads, errors: [], requests: []});
    tab.setDefaultTimeout(0);
    tab.on('pageerror', error => this.errors.push(error.message));
    tab.on('console', message => message.type() === 'error' && this.errors.push(message.text()));
    tab.on('request', request => /^(file|data|blob):/.test(request.url()) || this.requests.push(request.url()));
  }

  async open(file, screen = LAPTOP) {
    await this.tab.setViewport(screen);
    await this.tab.goto(pathToFileURL(file).href);
    await this.evaluate('typeof started === "undefined" || started');
    await this.nextFrame();
  }

  evaluate(...code) { return this.tab.evaluate(...code); }

  // For what the browser does in its own time, such as scrolling.
  until(...code) { return this.tab.waitForFunction(code[0], {polling: 20}, ...code.slice(1)); }

  nextFrame() { return this.evaluate(() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))); }

  texts(selector) { return this.evaluate(each => [...document.querySelectorAll(each)].map(node => node.textContent), selector); }

  async text(selector) { return (await this.texts(selector)).join('\n'); }

  async count(selector) { return (await this.texts(selector)).length; }

  boxOf(selector) { return this.evaluate(each => document.querySelector(each).getBoundingClientRect().toJSON(), selector); }

  async centreOf(selector) {
    const {x, y, width, height} = await this.boxOf(selector);
    return [x + width / 2, y + height / 2];
  }

  // On the screen, and cut off by nothing above or below.
  isInSight(selector) {
    return this.evaluate(each => {
      const node = document.querySelector(each);
      const {left, top, bottom} = node.getBoundingClientRect();
      return [top + 2, bottom - 2].every(y => node.contains(document.elementFromPoint(left + 4, y)));
    }, selector);
  }

  fitsTheWidth() { return this.evaluate(() => document.documentElement.scrollWidth <= document.documentElement.clientWidth); }

  async clickAt([x, y]) {
    await this.tab.mouse.click(Math.round(x), Math.round(y));
    await this.nextFrame();
  }

  async click(selector) {
    await this.evaluate(each => document.querySelector(each).scrollIntoView({block: 'nearest'}), selector);
    await this.clickAt(await this.centreOf(selector));
  }

  async drag(from, to) {
    const {mouse} = this.tab;
    await mouse.move(...from.map(Math.round));
    await mouse.down();
    await mouse.move(...to.map(Math.round), {steps: 3});
    await mouse.up();
    await this.nextFrame();
  }

  async swipe(from, to) {
    const finger = await this.tab.touchscreen.touchStart(...from.map(Math.round));
    for (const share of [0.25, 0.5, 0.75, 1]) await finger.move(...from.map((start, axis) => Math.round(start + share * (to[axis] - start))));
    await finger.end();
    await this.nextFrame();
  }

  async wheelAt(point, turn) {
    await this.tab.mouse.move(...point.map(Math.round));
    await this.tab.mouse.wheel(turn);
    await this.nextFrame();
  }

  async press(...keys) {
    for (const key of keys) await this.tab.keyboard.press(key);
    await this.nextFrame();
  }

  async holding(key, action) {
    await this.tab.keyboard.down(key);
    await action();
    await this.tab.keyboard.up(key);
  }

  async tabTo(selector) {
    for (let presses = 0; presses < 60; presses++) {
      await this.tab.keyboard.press('Tab');
      if (await this.evaluate(each => document.activeElement.matches(each), selector)) return;
    }
    throw new Error(`the Tab key does not reach ${selector}`);
  }

  // Clicks, and returns the content of the file that this saves.
  async download(selector, name) {
    await this.click(selector);
    const file = path.join(this.downloads, name);
    while (!fs.statSync(file, {throwIfNoEntry: false})?.size) await new Promise(done => setTimeout(done, 20));
    return fs.readFileSync(file);
  }

  close() { return this.application.close(); }
}

module.exports = {Browser, LAPTOP, PHONE};
