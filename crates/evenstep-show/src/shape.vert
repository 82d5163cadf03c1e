#version 100
precision highp float;

attribute vec3 position;
attribute vec3 normal;
// An evenstep::Matrix.
attribute vec4 row_x;
attribute vec4 row_y;
attribute vec4 row_z;

uniform mat4 camera;
uniform vec3 half_size;
uniform vec3 centre;

varying vec3 unit;
varying vec3 local;
varying vec3 world;
varying vec3 tint;
varying float light;
varying float upwards;
varying float depth;

void main() {
    vec4 point = vec4(position * half_size + centre, 1.0);
    vec3 facing = normalize(vec3(dot(row_x.xyz, normal), dot(row_y.xyz, normal), dot(row_z.xyz, normal)));
    world = vec3(dot(row_x, point), dot(row_y, point), dot(row_z, point));
    gl_Position = camera * vec4(world, 1.0);
    unit = position;
    // A little inside the surface, so that a face never lies on the edge between two checks.
    local = point.xyz - 0.01 * normal;
    tint = 0.6 + 0.4 * vec3(row_x.x, row_x.z, -row_x.x);
    light = 0.7 + 0.3 * dot(facing, normalize(vec3(0.4, 0.8, 0.45)));
    upwards = facing.y;
    depth = gl_Position.w;
}
