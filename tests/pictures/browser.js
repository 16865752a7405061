// Drives one tab of a headless Chromium through its DevTools pipe.
'use strict';

const {spawn} = require('node:child_process');
const {once} = require('node:events');
const {pathToFileURL} = require('node:url');

class Browser {
  // `profile` is an empty folder.
  static async launch(profile) {
    const browser = new Browser(profile);
    const {targetId} = await browser.send('Target.createTarget', {url: 'about:blank'});
    ({sessionId: browser.session} = await browser.send('Target.attachToTarget', {targetId, flatten: true}));
    for (const domain of ['Page', 'Runtime', 'Log', 'Network']) await browser.send(`${domain}.enable`);
    await browser.send('Emulation.setDeviceMetricsOverride', {width: 1280, height: 1000, deviceScaleFactor: 1, mobile: false});
    return browser;
  }

  constructor(profile) {
    const flags = ['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
                   '--disable-component-update', '--disable-sync', '--remote-debugging-pipe', `--user-data-dir=${profile}`];
    // Chromium's sandbox refuses to start as root.
    if (process.getuid() === 0) flags.push('--no-sandbox');
    this.process = spawn('chromium', flags, {stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe']});
    this.waiting = new Map();
    this.lastId = 0;
    this.errors = [];
    this.requests = [];
    let unread = '';
    this.process.stdio[4].setEncoding('utf8').on('data', chunk => {
      const messages = (unread + chunk).split('\0');
      unread = messages.pop();
      for (const message of messages) this.receive(JSON.parse(message));
    });
  }

  receive({id, method, params, result, error}) {
    if (id) return error ? this.waiting.get(id).reject(new Error(error.message)) : this.waiting.get(id).resolve(result);
    if (method === 'Page.loadEventFired') this.onLoad?.();
    if (method === 'Network.requestWillBeSent') this.requests.push(params.request.url);
    if (method === 'Runtime.exceptionThrown') this.errors.push(params.exceptionDetails.exception?.description);
    if (method === 'Runtime.consoleAPICalled') this.errors.push(params.args[0]?.value);
    if (method === 'Log.entryAdded' && params.entry.level === 'error') this.errors.push(params.entry.text);
  }

  send(method, params = {}) {
    const id = ++this.lastId;
    this.process.stdio[3].write(`${JSON.stringify({id, method, params, sessionId: this.session})}\0`);
    return new Promise((resolve, reject) => this.waiting.set(id, {resolve, reject}));
  }

  async open(path) {
    this.url = pathToFileURL(path).href;
    [this.errors, this.requests] = [[], []];
    const loaded = new Promise(resolve => this.onLoad = resolve);
    await this.send('Page.navigate', {url: this.url});
    await loaded;
    await this.evaluate('typeof started === "undefined" || started');
  }

  async evaluate(expression) {
    const {result, exceptionDetails} = await this.send('Runtime.evaluate', {expression, awaitPromise: true, returnByValue: true});
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  texts(selector) {
    return this.evaluate(`[...document.querySelectorAll(${JSON.stringify(selector)})].map(node => node.textContent)`);
  }

  async text(selector) { return (await this.texts(selector)).join('\n'); }

  nextFrame() { return this.evaluate('new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))'); }

  async mouse(type, [x, y], more = {}) {
    await this.send('Input.dispatchMouseEvent', {type, x, y, button: 'left', clickCount: 1, ...more});
    await this.nextFrame();
  }

  async clickAt(point) {
    await this.mouse('mousePressed', point);
    await this.mouse('mouseReleased', point);
  }

  async centreOf(selector) {
    return this.evaluate(`(box => [box.x + box.width / 2, box.y + box.height / 2])(
        document.querySelector(${JSON.stringify(selector)}).getBoundingClientRect())`);
  }

  async click(selector) { await this.clickAt(await this.centreOf(selector)); }

  async press(...keys) {
    for (const key of keys) await this.send('Input.dispatchKeyEvent', {type: 'keyDown', key});
    await this.nextFrame();
  }

  async close() {
    const exited = once(this.process, 'exit');
    this.session = undefined;
    this.send('Browser.close');
    await exited;
  }
}

module.exports = {Browser};
