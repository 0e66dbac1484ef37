varying vec2 within; // The place on the tile, from 0 to 1.
varying vec3 tile; // Its column and row in the atlas, and 1 for a face that has none.
varying vec3 inside; // A point just behind the face.
varying vec3 light;

#ifdef VERTEX
attribute vec4 skin; // corner, tile, side, shade

void main() {
  within = vec2(skin.x == 1.0 || skin.x == 2.0, skin.x >= 2.0);
  tile = vec3(mod(skin.y, TILES), floor(skin.y / TILES), skin.y >= TILES * TILES);
  vec3 outward = vec3(equal(vec3(floor(skin.z / 2.0)), vec3(0, 1, 2))) * (2.0 * mod(skin.z, 2.0) - 1.0);
  vec3 sunlight = vec3(0.46, 0.4, 0.28) * max(dot(outward, vec3(0.5, 0.8, -0.33)), 0.0);
  vec3 skylight = vec3(0.66, 0.69, 0.76) * (1.0 + 0.16 * outward.y + 0.06 * outward.z);
  light = (sunlight + skylight) * (1.0 - 0.15 * skin.w);
  vec4 place = modelMatrix * vec4(position, 1.0);
  inside = place.xyz - 0.01 * outward;
  gl_Position = projectionMatrix * viewMatrix * place;
  // Where a front and a back meet at an edge, the front must win.
  if (dot(outward, cameraPosition - place.xyz) < 0.0) gl_Position.z += 0.005;
}
#else
uniform sampler2D atlas;
uniform vec4 target; // The block to outline, and 1 if there is one.
uniform float rim; // How far away the fog is complete; 0 for no fog.

void main() {
  vec3 color = texture2D(atlas, (tile.xy + clamp(within, 0.01, 0.99)) / TILES, -0.5).rgb;
  float edge = step(0.46, max(abs(within.x - 0.5), abs(within.y - 0.5)));
  if (tile.z > 0.5) color = vec3(0.34, 0.71, 0.91) * (1.0 - 0.3 * edge);
  color = gl_FrontFacing ? color * light : vec3(0.8, 0.47, 0.65) * (1.2 - 0.6 * light.g - 0.15 * edge);
  if (target.w > 0.5 && floor(inside) == target.xyz) color = mix(1.15 * color, vec3(1.0), edge);
  if (rim > 0.0) {
    vec3 ray = inside - cameraPosition;
    float far = length(ray) / rim;
    color *= 1.0 - 0.75 * gloom * smoothstep(0.0, 0.5, far);
    color = mix(color, air(normalize(ray)), min(0.12 * far + smoothstep(0.62, 1.0, far), 1.0));
  } else {
    color *= 1.15; // It stands against a dark card.
  }
  gl_FragColor = vec4(color, 1.0);
}
#endif
