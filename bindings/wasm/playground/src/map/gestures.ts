// Turns the pointer's and the wheel's events on the map into dragging, pinching, pointing and picking.

import type { Point } from "../worker/ground.ts";

/** A press that moves further than this many pixels is a drag. */
const SLACK = 5;

export interface Gestures {
  /** Scales the view, and moves what was at `from` to `to`. */
  move(factor: number, from: Point, to: Point): void;
  point(at: Point | undefined): void;
  pick(at: Point, isTouch: boolean): void;
}

export function followGestures(canvas: HTMLElement, gestures: Gestures): void {
  const pressed = new Map<number, Point>();
  let [travel, isTouch] = [0, false];
  const placeOf = ({ clientX, clientY }: MouseEvent): Point => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    if (pressed.size === 0) travel = 0;
    isTouch = event.pointerType === "touch";
    pressed.set(event.pointerId, placeOf(event));
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const [from, to] = [pressed.get(event.pointerId), placeOf(event)];
    if (!from) return gestures.point(to);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    pressed.set(event.pointerId, to);
    travel += distance(from, to);
    if (other) gestures.move(distance(to, other) / (distance(from, other) || 1), other, other);
    else if (travel > SLACK) gestures.move(1, from, to);
  };
  canvas.onpointerup = ({ pointerId }) => pressed.delete(pointerId);
  canvas.onpointercancel = canvas.onpointerup;
  canvas.onpointerleave = ({ pointerType }) => pointerType === "touch" || gestures.point(undefined);
  canvas.onclick = (event) => travel > SLACK || gestures.pick(placeOf(event), isTouch);
  // The plain wheel is left to scroll the page. A pinch on a touchpad arrives with Ctrl.
  const zoom = (event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const steps = Math.max(-25, Math.min(event.deltaY, 25));
    gestures.move(Math.exp(-steps / 100), placeOf(event), placeOf(event));
  };
  canvas.addEventListener("wheel", zoom, { passive: false });
}
