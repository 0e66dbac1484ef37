// One segment: a ribbon that faces the camera and is WIDTH pixels wide at any depth.
attribute vec3 start;
attribute vec3 end;
attribute float paint;

void main() {
  vec4 a = toView(start);
  vec4 b = toView(end);
  vec4 view = position.x < 0.0 ? a : b;
  vec3 across = cross(a.xyz, b.xyz);
  across /= max(length(across.xy), 1e-12);
  tint = fogged(unpackColor(paint), view);
  corner = vec2(0.0);
  view.xy += across.xy * position.y * WIDTH * -view.z / (projectionMatrix[1][1] * HEIGHT);
  gl_Position = projectionMatrix * view;
}
