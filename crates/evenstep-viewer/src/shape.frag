#version 100
precision highp float;

uniform vec3 colour;
uniform vec3 sky;
// A Pattern.
uniform float pattern;
uniform float check;
uniform float fog;

varying vec3 unit;
varying vec3 local;
varying vec3 tint;
varying float light;
varying float depth;

void main() {
    vec3 paint = colour;
    if (pattern == 1.0) {
        vec3 cell = floor(local / check);
        paint *= 1.0 - 0.12 * mod(cell.x + cell.y + cell.z, 2.0);
    } else if (pattern == 2.0 && abs(unit.x) > 0.92) {
        paint = vec3(0.93);
    } else if (pattern == 3.0 && min(abs(unit.y), abs(unit.z)) < 0.16) {
        paint = vec3(0.8);
    } else if (pattern == 4.0) {
        paint = tint;
    } else if (pattern == 6.0 && mod(floor(gl_FragCoord.x) + floor(gl_FragCoord.y), 2.0) == 0.0) {
        discard;
    }
    gl_FragColor = vec4(mix(paint * light, sky, clamp(depth * fog, 0.0, 1.0)), 1.0);
}
