//! Lines that come along when a shader is pasted from a test suite or a web page.
