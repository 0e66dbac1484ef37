// One copy of a mesh: scaled, then turned by a quaternion, then placed.
attribute vec3 place;
attribute vec4 turn;
attribute vec3 size;
attribute float paint;

vec3 turned(vec3 point) {
  return point + 2.0 * cross(turn.xyz, cross(turn.xyz, point) + turn.w * point);
}

void main() {
  vec4 view = toView(place + turned(position * size));
  vec3 facing = normalize(turned(normal / max(abs(size), 1e-9)));
  float sun = 0.5 + 0.5 * dot(facing, normalize(vec3(0.3, 0.8, 0.55)));
  tint = fogged(unpackColor(paint) * (0.45 + 0.7 * sun), view);
  corner = vec2(0.0);
  gl_Position = projectionMatrix * view;
}
