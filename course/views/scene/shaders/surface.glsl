// The fragment shader of every look. Discs are cut round and lit as balls.
varying vec3 tint;
varying vec2 corner;

void main() {
  float light = 1.0;
#ifdef ROUND
  float rim = dot(corner, corner);
  if (rim > 1.0) discard;
  light = 0.55 + 0.6 * max(dot(vec3(corner, sqrt(1.0 - rim)), vec3(-0.3, 0.55, 0.78)), 0.0);
#endif
  gl_FragColor = vec4(tint * light, 1.0);
}
