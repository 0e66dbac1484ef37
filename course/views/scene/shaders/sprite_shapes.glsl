// The shapes of a flat scene. Each is built from distances to an edge, which are negative inside.
uniform float time;
varying vec2 p;
varying vec3 tint;
varying float pixel;
varying float glow;

const vec3 WHITE = vec3(1.0);
const vec3 HULL = vec3(0.04, 0.08, 0.15);

float inside(float edge) { return clamp(0.5 - edge / pixel, 0.0, 1.0); }
float halo(float share) { return pow(clamp(1.0 - share, 0.0, 1.0), 2.0); }
float beyond(vec2 q, vec2 a, vec2 b) { return dot(q - a, normalize(vec2(b.y - a.y, a.x - b.x))); }

// A dart that points up, with a notch in its tail.
float dart(vec2 q, vec2 nose, vec2 wing, vec2 notch) {
  q.x = abs(q.x);
  return max(beyond(q, wing, nose), beyond(q, notch, wing));
}

vec4 color;
void lay(vec3 paint, float cover) { color = mix(color, vec4(paint, 1.0), clamp(cover, 0.0, 1.0)); }

// An enemy: a dark hull with a bright outline, and a core that swells before it fires.
void enemy(float edge) {
  lay(tint, (0.55 + 0.4 * glow) * halo(length(p) / REACH));
  lay(mix(tint, WHITE, 0.25), inside(edge));
  lay(mix(HULL, tint, 0.25 + 0.15 * p.y), inside(edge + 0.11));
  lay(tint, inside(length(p) - 0.27 - 0.13 * glow));
  lay(WHITE, inside(length(p) - 0.1 - 0.2 * glow));
}

void main() {
  float r = length(p), angle = atan(p.y, p.x);
  color = vec4(0.0);
#if defined(ORB)
  lay(tint, 0.9 * halo(r / REACH) * glow);
  lay(tint, inside(r - 1.1) * glow);
  lay(WHITE, inside(r - 0.6) * glow);
#elif defined(BOLT)
  float tail = clamp(-p.y / (REACH - 1.0), 0.0, 1.0);
  float edge = length(vec2(p.x, p.y + tail * (REACH - 1.0))) - 0.75 * (1.0 - 0.7 * tail);
  lay(tint, 0.6 * halo(edge / 1.2) * (1.0 - tail));
  lay(mix(WHITE, tint, 0.3 + 0.7 * sqrt(tail)), inside(edge) * (1.0 - 0.9 * tail));
#elif defined(SHIP)
  float jet = length((p + vec2(0.0, 0.7)) / vec2(0.36, 0.6 + 0.45 * glow + 0.1 * sin(50.0 * time)));
  lay(tint, 0.5 * halo(r / REACH));
  lay(mix(vec3(0.9, 0.55, 0.0), WHITE, 1.4 * halo(jet)), 4.0 * halo(jet));
  float wings = dart(p, vec2(0.0, 0.55), vec2(1.0, -0.8), vec2(0.0, -0.4));
  float body = dart(p, vec2(0.0, 1.25), vec2(0.45, -0.5), vec2(0.0, -0.75));
  lay(tint, inside(wings));
  lay(tint * 0.55, inside(wings + 0.13));
  lay(mix(tint, WHITE, p.x < 0.0 ? 0.6 : 0.3), inside(body));
#elif defined(HUNTER)
  enemy(max(dart(p, vec2(0.0, 1.2), vec2(1.15, -0.85), vec2(0.0, -0.55)), r - 1.15));
#elif defined(WHEEL)
  enemy(r - 0.88 - 0.12 * clamp(2.0 * cos(8.0 * angle), -1.0, 1.0));
#elif defined(PINWHEEL)
  enemy(0.75 * (r - 0.8 - 0.25 * cos(3.0 * angle + 4.0 * r)));
#elif defined(SPARK)
  lay(mix(tint, WHITE, halo(r)), 1.6 * halo(r / REACH) * glow);
#elif defined(HOOP)
  lay(tint, inside(abs(r - 1.0) - 0.7 * pixel) * glow);
#endif
  gl_FragColor = color;
}
