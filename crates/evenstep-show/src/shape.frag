#version 100
precision highp float;

uniform vec3 colour;
uniform vec3 sky;
// A Pattern.
uniform float pattern;
uniform float check;
uniform float fog;
uniform vec3 shadow_place;
uniform vec2 shadow_heading;
uniform vec2 shadow_size;

varying vec3 unit;
varying vec3 local;
varying vec3 world;
varying vec3 tint;
varying float light;
varying float upwards;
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
    if ((pattern == 1.0 || pattern == 2.0) && upwards > 0.1 && shadow_size.x > 0.0 && world.y < shadow_place.y) {
        vec2 off = world.xz - shadow_place.xz;
        off = vec2(dot(off, vec2(shadow_heading.y, -shadow_heading.x)), dot(off, shadow_heading)) / shadow_size;
        paint *= mix(0.5, 1.0, smoothstep(0.4, 1.0, length(off * off)));
    }
    gl_FragColor = vec4(mix(paint * light, sky, clamp(depth * fog, 0.0, 1.0)), 1.0);
}
