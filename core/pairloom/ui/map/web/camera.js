/** Which part of the map is on screen. Screen positions are CSS pixels inside the stage. */
export class Camera {
  width = 1;
  height = 1;
  bounds = { x: 0, y: 0, width: 1, height: 1 };

  /** @param {{zoom: number, dx: number, dy: number}} pose Kept with the view, so it is saved. */
  constructor(pose) {
    this.pose = pose;
  }

  /** @param {Float32Array} xy */
  enclose(xy) {
    let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
    for (let i = 0; i < xy.length; i += 2) {
      if (xy[i] < left) left = xy[i];
      if (xy[i] > right) right = xy[i];
      if (xy[i + 1] < bottom) bottom = xy[i + 1];
      if (xy[i + 1] > top) top = xy[i + 1];
    }
    const [x, y] = [(left + right) / 2, (bottom + top) / 2];
    this.bounds = { x, y, width: right - left || 1, height: top - bottom || 1 };
  }

  /** Screen x is `x * sx + tx`, and likewise y. A map's axes have no units, so each fills the stage. */
  get transform() {
    const { bounds, pose } = this;
    const sx = (pose.zoom * Math.max(this.width - 110, 20)) / bounds.width;
    const sy = (-pose.zoom * Math.max(this.height - 110, 20)) / bounds.height;
    const tx = this.width * (0.5 + pose.dx) - bounds.x * sx;
    const ty = this.height * (0.5 + pose.dy) - bounds.y * sy - 6;
    return { sx, sy, tx, ty };
  }

  get isHome() {
    return this.pose.zoom === 1 && this.pose.dx === 0 && this.pose.dy === 0;
  }

  toScreen(x, y) {
    const { sx, sy, tx, ty } = this.transform;
    return [x * sx + tx, y * sy + ty];
  }

  toMap(x, y) {
    const { sx, sy, tx, ty } = this.transform;
    return [(x - tx) / sx, (y - ty) / sy];
  }

  shows([x, y], margin = 0) {
    return x >= margin && y >= margin && x <= this.width - margin && y <= this.height - margin;
  }

  pan(dx, dy) {
    this.pose.dx += dx / this.width;
    this.pose.dy += dy / this.height;
  }

  /** Zoom, keeping the screen position (x, y) still. */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const anchor = this.toMap(x, y);
    this.pose.zoom = Math.min(Math.max(this.pose.zoom * factor, 0.5), 5000);
    const [movedX, movedY] = this.toScreen(...anchor);
    this.pan(x - movedX, y - movedY);
  }

  home() {
    Object.assign(this.pose, { zoom: 1, dx: 0, dy: 0 });
  }
}
