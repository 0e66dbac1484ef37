// The sky, which is also the colour of the fog, so that the rim of the world melts into it.
uniform float gloom; // From 0 in the open to 1 deep underground.
const vec3 SUN = vec3(0.48, 0.42, -0.77);

vec3 air(vec3 toward) {
  vec3 color = mix(vec3(0.76, 0.86, 0.94), vec3(0.25, 0.5, 0.86), smoothstep(0.0, 0.65, toward.y));
  float glow = pow(max(dot(toward, SUN), 0.0), 10.0);
  return mix(mix(color, vec3(1.0, 0.96, 0.84), 0.6 * glow), vec3(0.03, 0.05, 0.09), gloom);
}
