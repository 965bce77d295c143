#version 460
#extension GL_EXT_no_such_thing : require
void main() {}
