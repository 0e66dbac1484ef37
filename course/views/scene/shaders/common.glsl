// The start of every look's vertex shader.
uniform float time;
uniform float boxSize;
uniform vec3 center;
varying vec3 tint;
varying vec2 corner; // Where on a disc this vertex lies. Other shapes leave it at zero.

const vec3 WATER = vec3(0.05, 0.16, 0.28);

// The camera orbits a box of side 1, whatever the size of the world.
vec4 toView(vec3 point) {
  return modelViewMatrix * vec4((point - center) / boxSize, 1.0);
}

// A colour travels as one float that holds 0xRRGGBB.
vec3 unpackColor(float code) {
  return mod(floor(code / vec3(65536.0, 256.0, 1.0)), 256.0) / 255.0;
}

// Whatever lies behind the middle of the box fades into the water.
vec3 fogged(vec3 color, vec4 view) {
  float behind = length(view.xyz) - length(modelViewMatrix[3].xyz);
  return mix(color, WATER, FOG * smoothstep(-0.45, 0.7, behind));
}
