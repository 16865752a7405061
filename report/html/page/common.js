// What all pages share. Text from the data reaches the document through text() only, never as markup.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);

const formatCount = d3.format(',');
const formatShare = d3.format('.0%');

function formatSeconds(seconds) {
  if (seconds === 0) return '0 s';
  if (seconds >= 1) return `${d3.format(',.6~r')(seconds)} s`;
  return d3.format('.6~s')(seconds).replace(/(\D*)$/, ' $1s');
}

const briefSeconds = seconds => formatSeconds(Number(seconds.toPrecision(4)));

function formatBytes(bytes) {
  return d3.format('.3~s')(bytes).replace(/(\D*)$/, ' $1B');
}

function plural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

// Follows the system's theme until the button is pressed.
function setUpTheme(onChange = () => {}) {
  const root = document.documentElement;
  root.dataset.theme = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  d3.select('#theme').on('click', () => {
    root.dataset.theme = root.dataset.theme === 'dark' ? 'light' : 'dark';
    onChange();
  });
}

function setTitle(title) {
  document.title = `${title} - mpisim`;
  d3.select('#title').text(title);
}
