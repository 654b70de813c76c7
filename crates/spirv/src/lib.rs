//! Writes and disassembles SPIR-V.
