// Pages of executions that several tests open, and where things are drawn on them.
'use strict';

const {ROOT, program, pageOf} = require('./harness');

const race = () => pageOf(1, 'check', '-n', '3', program('race'));
const ring = (ranks = 4) => pageOf(0, 'run', '-n', `${ranks}`, program('shift'), '5');
const uneven = (...words) => pageOf(0, 'run', '-n', '3', program('uneven'), ...words);
const scenario = (name, command = 'check', ranks = 3) => pageOf(1, command, '-n', `${ranks}`, `${ROOT}/scenarios/${name}/broken.c`);

// Where on the screen a rank's nth call of that name is drawn.
function pointOf(browser, ...call) {
  return browser.evaluate((rank, name, nth = 0) => {
    const [timeline] = page.timelines;
    const {x, y, width, height} = timeline.painter.box(timeline.execution.rankById.get(rank).calls.filter(each => nameOf(each) === name)[nth]);
    const [left, top] = timeline.inPlot([0, 0]);
    return [x + width / 2 - left, y + height / 2 - top];
  }, ...call);
}

// Halfway along the first arrow that leaves a rank.
function arrowFrom(browser, sender) {
  return browser.evaluate(rank => {
    const [, [x0, y0, x1, y1]] = [...page.active.painter.arrows].find(([send]) => send.call.rank === rank);
    const [left, top] = page.active.inPlot([0, 0]);
    return [(x0 + x1) / 2 - left, (y0 + y1) / 2 - top];
  }, sender);
}

// [[from, to], [first rank, end of the ranks]]
const inView = browser => browser.evaluate(() => [page.active.x.domain(), page.active.y.domain()]);
const lengthsInView = async browser => (await inView(browser)).map(([from, to]) => to - from);

module.exports = {race, ring, uneven, scenario, pointOf, arrowFrom, inView, lengthsInView};
