// The page on a laptop and a phone, by mouse, touch and keyboard.
'use strict';

const assert = require('node:assert/strict');
const {PHONE} = require('./browser');
const {test} = require('./harness');
const {race, ring, scenario, pointOf, inView, lengthsInView} = require('./pages');

test('keeps the lit line in sight on a laptop', async browser => {
  for (const file of [race(), scenario('collective-in-one-branch', 'check', 16)]) {
    await browser.open(file);
    assert.ok(await browser.isInSight('#source .lit'));
    assert.ok(await browser.isInSight('#forward'));
    await browser.evaluate(() => scrollTo(0, 300));
    await browser.press('Home', 'ArrowRight');
    assert.ok(await browser.isInSight('#source .lit'));
  }
});

test('leaves the wheel to the page, and zooms with Ctrl', async browser => {
  await browser.open(ring());
  const all = await inView(browser);
  await browser.wheelAt(await browser.centreOf('.stage'), {deltaY: 60});
  await browser.until(() => scrollY > 0);
  assert.deepEqual(await inView(browser), all);
  await browser.holding('Control', async () => browser.wheelAt(await browser.centreOf('.stage'), {deltaY: -250}));
  await browser.until(() => page.active.x.domain()[0] > 0);
  assert.ok((await lengthsInView(browser))[0] < 0.7 * all[0][1]);
});

test('scrolls the source and steps the passing schedule by keyboard', async browser => {
  await browser.open(race());
  await browser.tabTo('.timeline:last-child');
  await browser.press('Home', 'ArrowRight');
  assert.deepEqual(await browser.texts('#output div'), ['got 10', 'got 20']);
  assert.match(await browser.text('#position'), /^step 1 /);
  await browser.press('ArrowDown');
  assert.match(await browser.text('#selection'), /^Rank 1, MPI_Send/);

  await browser.tabTo('#source');
  await browser.press('End');
  await browser.until(() => source.scrollTop > source.scrollHeight - source.clientHeight - 2);
  await browser.press('Home');
  await browser.until(() => source.scrollTop === 0);
  await browser.press('ArrowRight');
  await browser.until(() => source.scrollLeft > 0);
  assert.match(await browser.text('#position'), /^step 1 /);
});

test('keeps the selection and the step when the axis changes, and shows the selected rank', async browser => {
  await browser.open(ring(14));
  await browser.click('#axis-logical');
  await browser.clickAt(await pointOf(browser, 1, 'MPI_Sendrecv', 3));
  await browser.press(...Array(11).fill('ArrowDown'));
  const state = async () => [await browser.text('#selection'), await browser.text('#source .lit'),
                             await browser.evaluate(() => page.active.execution.steps[page.active.step - 1].event)];
  const before = await state();
  assert.match(before[0], /^Rank 12, MPI_Sendrecv/);
  assert.ok(await browser.isInSight('#ranks .lit'));
  for (const axis of ['#axis-time', '#axis-logical']) {
    await browser.click(axis);
    assert.deepEqual(await state(), before);
  }
});

test('shows the whole finding on a phone, and quotes the lit line', async browser => {
  await browser.open(scenario('collective-in-one-branch'), PHONE);
  assert.ok(await browser.fitsTheWidth());
  assert.deepEqual(await browser.evaluate(() => [findings.scrollWidth - findings.clientWidth, findings.scrollHeight - findings.clientHeight]), [0, 0]);
  await browser.click('#forward');
  assert.match(await browser.text('#selected-line'), /^MPI_Recv/);
  assert.ok(await browser.isInSight('#selection'));
});

test('leaves an upright swipe to the page, and pans with a level one', async browser => {
  await browser.open(ring(14), {...PHONE, hasTouch: true});
  await browser.click('#zoom-in');
  await browser.evaluate(() => document.querySelector('.stage').scrollIntoView());
  const [x, y] = await browser.centreOf('.stage');
  const [[from], ranks] = await inView(browser);
  await browser.swipe([x + 80, y], [x - 80, y]);
  assert.ok((await inView(browser))[0][0] > from);
  const scrolled = await browser.evaluate(() => scrollY);
  await browser.swipe([x, y + 80], [x, y - 80]);
  assert.deepEqual((await inView(browser))[1], ranks);
  // Firefox's driver sends touches past its scrolling.
  assert.equal(await browser.evaluate(() => getComputedStyle(document.querySelector('.stage > svg')).touchAction), 'pan-y');
  if (browser.name === 'chromium') await browser.until(before => scrollY > before, scrolled);
});
