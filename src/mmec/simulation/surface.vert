#version 120
varying vec3 position, normal;

void main() {
    position = gl_Vertex.xyz;
    normal = gl_Normal;
    gl_FrontColor = gl_Color;
    gl_TexCoord[0] = gl_MultiTexCoord0;
    gl_Position = ftransform();
}
