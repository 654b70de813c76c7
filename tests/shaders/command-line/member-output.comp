//! buffer tail 2 = 5
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { uint head; uint tail[]; };
void main() { head = 9u; }
