varying vec3 ray;

#ifdef VERTEX
void main() {
  vec2 slope = position.xy / vec2(projectionMatrix[0][0], projectionMatrix[1][1]);
  ray = (vec4(slope, -1.0, 0.0) * viewMatrix).xyz;
  gl_Position = vec4(position.xy, 0.999999, 1.0);
}
#else
void main() {
  vec3 toward = normalize(ray);
  float disc = (1.0 - smoothstep(0.035, 0.045, distance(toward, SUN))) * (1.0 - gloom);
  gl_FragColor = vec4(mix(air(toward), vec3(1.0, 0.99, 0.93), disc), 1.0);
}
#endif
