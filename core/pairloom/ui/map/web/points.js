/** Draws the points straight into pixels, which is quick for a million of them without WebGL. */

/** Signed distances to the edge of each marker. Shapes tell clusters apart once colours run short. */
const SHAPES = [
  (x, y, r) => Math.hypot(x, y) - r,
  (x, y, r) => Math.max(Math.abs(x), Math.abs(y)) - r * 0.87,
  (x, y, r) => Math.max(y, Math.abs(x) * 0.87 - y * 0.5) - r * 0.72,
  (x, y, r) => (Math.abs(x) + Math.abs(y)) * 0.71 - r * 0.87,
];

/** Return a marker as (pixel offset, opacity of 0 to 256) pairs. */
function makeStamp(shape, radius, opacity, stride) {
  const reach = Math.ceil(radius * 1.5) + 1;
  const cells = [];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const cover = Math.min(0.5 - SHAPES[shape](x, y, radius), 1);
      if (cover > 0.1) cells.push(y * stride + x, Math.round(cover * opacity * 256));
    }
  }
  return Int32Array.from(cells);
}

function stampAt(pixels, centre, stamp, colour) {
  const redBlue = colour & 0xff00ff;
  const green = colour & 0xff00;
  for (let i = 0; i < stamp.length; i += 2) {
    const at = centre + stamp[i];
    const alpha = stamp[i + 1];
    const under = pixels[at];
    pixels[at] =
      0xff000000 |
      ((((under & 0xff00ff) * (256 - alpha) + redBlue * alpha) >>> 8) & 0xff00ff) |
      ((((under & 0xff00) * (256 - alpha) + green * alpha) >>> 8) & 0xff00);
  }
}

export class PointLayer {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.context = canvas.getContext("2d", { alpha: false });
  }

  /** @param {import("./stage.js").Stage} stage */
  draw({ camera, arrays, xy, keys, hidden, theme, radius, fading }) {
    const ratio = devicePixelRatio;
    const { width, height } = this.context.canvas;
    // A margin round the picture saves testing each pixel of a marker against the edges.
    const margin = 2 * Math.ceil(30 * ratio);
    const stride = width + 2 * margin;
    if (this.image?.width !== stride || this.image.height !== height + 2 * margin) {
      this.image = new ImageData(stride, height + 2 * margin);
    }
    const pixels = new Int32Array(this.image.data.buffer).fill(this.#packed(theme.background));
    const { sx, sy, tx, ty } = camera.transform;
    const { paint } = arrays;
    const shown = Uint8Array.from(keys, (_, code) => Number(!hidden.has(code)));

    /** Stamp `rows`, or all rows, each with the marker and colour of its paint code. */
    const scatter = (rows, stamps, colours) => {
      const count = rows ? rows.length : paint.length;
      const [low, right, bottom] = [margin / 2, width + 1.5 * margin, height + 1.5 * margin];
      for (let i = 0; i < count; i++) {
        const row = rows ? rows[i] : i;
        const x = (xy[2 * row] * sx + tx) * ratio + margin;
        const y = (xy[2 * row + 1] * sy + ty) * ratio + margin;
        const code = paint[row];
        if (x >= low && y >= low && x < right && y < bottom && shown[code]) {
          stampAt(pixels, (y | 0) * stride + (x | 0), stamps[code], colours[code]);
        }
      }
    };
    const markers = (size, opacity) => {
      const stamps = SHAPES.map((_, shape) => makeStamp(shape, size * ratio, opacity, stride));
      return keys.map((key) => stamps[key.shape]);
    };
    const colours = Int32Array.from(keys, (key) => this.#packed(key.colour));
    const ink = new Int32Array(keys.length).fill(this.#packed(theme.ink));

    scatter(null, markers(radius, paint.length > 30000 ? 0.6 : 0.88), colours);
    if (fading) {
      const veil = this.#packed(theme.background);
      const wash = Int32Array.of(0, 195);
      for (let at = 0; at < pixels.length; at++) if (pixels[at] !== veil) stampAt(pixels, at, wash, veil);
    }
    const marked = fading ? arrays.selected : arrays.moved;
    if (!fading) scatter(marked, markers(radius + 1.8, 0.85), ink);
    scatter(marked, markers(radius + 0.3, 1), colours);
    this.context.putImageData(this.image, -margin, -margin);
  }

  /** Return any CSS colour as the bytes of a pixel. */
  #packed(colour) {
    this.context.fillStyle = colour;
    const rgb = parseInt(String(this.context.fillStyle).slice(1), 16);
    return 0xff000000 | ((rgb & 0xff) << 16) | (rgb & 0xff00) | (rgb >> 16);
  }
}
