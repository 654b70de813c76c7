// 16-bit stores into a byte-address buffer. Neighbouring threads write the two halves of
// one word, and neither disturbs the other. View the result as f16.
//! buffer bytes 16
//! run main 1
//! show bytes
//! expect bytes[0] = 0x38000000

RWByteAddressBuffer bytes : register(u0);

[numthreads(8, 1, 1)]
void main(uint index : SV_GroupIndex) {
    half value = half(index) * half(0.5);
    bytes.Store<half>(index * 2, value);
    bytes.Store<half3>(16 + index * 6, half3(value, -value, value / half(3)));
}
