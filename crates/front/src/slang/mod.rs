//! What Slang adds to HLSL.
