// One sprite of a flat scene: a square, on which sprite_shapes.glsl paints a shape.
attribute vec2 place;
attribute float radius;
attribute float paint; // 0xRRGGBB
attribute float turn;
attribute float power;
varying vec2 p; // Where on the sprite this is, in radii.
varying float pixel; // The size of one, in radii.
varying float glow;

void main() {
  pixel = 1.0 / max(radius * SCALE, 0.01);
  p = position.xy * (REACH + 2.0 * pixel);
  tint = unpackColor(paint);
  glow = power;
  vec2 offset = mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * p * radius;
  gl_Position = projectionMatrix * toView(vec3(place + offset, 0.0));
}
