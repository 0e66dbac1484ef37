// One particle: a square that faces the camera, which surface.glsl shades as a ball.
attribute vec3 place;
attribute float radius;
attribute float paint;

void main() {
  vec4 view = toView(place);
  tint = fogged(unpackColor(paint), view);
  corner = position.xy;
  view.xy += corner * radius / boxSize;
  gl_Position = projectionMatrix * view;
}
