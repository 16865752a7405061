// Hands the reader a file: text, or a drawing that looks the same without the page.
'use strict';

const SAVED_STYLES = ['fill', 'stroke', 'stroke-width', 'stroke-dasharray', 'font-family', 'font-size', 'font-weight',
                      'text-anchor'];
const PNG_PIXELS_PER_UNIT = 3;

function saveFile(name, blob) {
  const link = Object.assign(document.createElement('a'), {download: name, href: URL.createObjectURL(blob)});
  link.click();
}

// `draw` fills an <svg> and gives it a size. Saved drawings go onto paper, so they are light in either theme.
function drawingOf(draw) {
  const {dataset} = document.documentElement;
  const {theme} = dataset;
  dataset.theme = 'light';
  const svg = d3.select('body').append('svg');
  svg.append('rect').attr('width', '100%').attr('height', '100%').style('fill', 'var(--paper)');
  draw(svg);
  const nodes = svg.selectAll('*').nodes();
  const styles = nodes.map(node => getComputedStyle(node))
                     .map(style => SAVED_STYLES.map(name => `${name}:${style.getPropertyValue(name)}`).join(';'));
  nodes.forEach((node, index) => node.setAttribute('style', styles[index]));
  dataset.theme = theme;
  return new XMLSerializer().serializeToString(svg.remove().node());
}

function saveSvg(name, draw) {
  saveFile(`${name}.svg`, new Blob([drawingOf(draw)], {type: 'image/svg+xml'}));
}

async function savePng(name, draw) {
  const image = Object.assign(new Image(), {src: `data:image/svg+xml,${encodeURIComponent(drawingOf(draw))}`});
  await image.decode();
  const [width, height] = [image.width * PNG_PIXELS_PER_UNIT, image.height * PNG_PIXELS_PER_UNIT];
  const canvas = Object.assign(document.createElement('canvas'), {width, height});
  canvas.getContext('2d').drawImage(image, 0, 0, width, height);
  canvas.toBlob(blob => saveFile(`${name}.png`, blob));
}
