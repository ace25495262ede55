#version 120
// A key light and a sky light, each with a soft shadow. The alpha channel carries the mesh's id.
uniform sampler2D picture;
uniform sampler2DShadow key_map, sky_map;
uniform mat4 key_matrix, sky_matrix;
uniform vec3 direction, key, ambient, eye;
uniform float gloss, id;
uniform bool shadowed;
varying vec3 position, normal;

// The share of a disc round `point`, of this radius in the map, that the light reaches.
float lit(sampler2DShadow map, mat4 matrix, vec3 point, float radius) {
    vec3 at = (matrix * vec4(point, 1.0)).xyz * 0.5 + 0.5;
    float start = 6.283 * fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698)));
    float sum = 0.0;
    for (int tap = 0; tap < (shadowed ? 6 : 0); tap++) {
        float angle = start + 2.4 * float(tap);
        vec2 offset = radius * (float(tap) + 0.5) / 6.0 * vec2(cos(angle), sin(angle));
        sum += shadow2D(map, at + vec3(offset, -0.001)).r;
    }
    return shadowed ? sum / 6.0 : 1.0;
}

void main() {
    vec3 view = normalize(eye - position);
    vec3 n = normalize(normal);
    n = dot(n, view) < -0.2 ? -n : n;
    vec3 albedo = gl_Color.rgb * texture2D(picture, gl_TexCoord[0].st).rgb;
    float sun = lit(key_map, key_matrix, position + 0.015 * n, 0.004);
    float sky = lit(sky_map, sky_matrix, position + vec3(0.04, 0.04, 0.0) * n, 0.008);
    vec3 light = key * sun * max(dot(n, direction), 0.0)
        + ambient * (0.6 + 0.4 * sky) * (0.62 + 0.2 * n.z + 0.3 * max(dot(n, view), 0.0));
    float shine = pow(max(dot(n, normalize(direction + view)), 0.0), 10.0 + 60.0 * gloss);
    vec3 linear = albedo * albedo * light + gloss * (0.45 * shine * sun * key + 0.01);
    gl_FragColor = vec4(sqrt(1.3 * linear / (1.0 + 0.45 * linear)), id);
}
