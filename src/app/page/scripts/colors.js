// Red is kept for failures. The first five colours are Okabe and Ito's, for colour-blind readers.

export const colors = {
  ink: '#1c2530',
  grid: '#eceef1',
  grey: '#a9b2bd',
  failure: '#c62828',
  gain: '#009e73',
  loss: '#f3c4bd',
};

// prettier-ignore
const palette = [
  '#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#7b5ea7',
  '#8c564b', '#b5a800', '#004d40', '#ffb59e', '#1a237e', '#566270',
];

/** @param {number} number */
export function colorOf(number) {
  return palette[number % palette.length];
}
