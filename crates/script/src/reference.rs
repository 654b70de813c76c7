//! The words of a run script, for completion and hover.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: &'static str,
    pub usage: &'static str,
    pub summary: &'static str,
}

const fn entry(name: &'static str, usage: &'static str, summary: &'static str) -> Entry {
    Entry { name, usage, summary }
}

#[rustfmt::skip]
pub const COMMANDS: &[Entry] = &[
    entry("buffer", "buffer NAME [LENGTH] [= FILL]", "Sets a buffer's length in elements, and fills it."),
    entry("texture", "texture NAME WIDTH [HEIGHT] [LAYERS] [FORMAT] [mips N] [= FILL]", "Sets a texture's size, and fills it."),
    entry("tensor", "tensor NAME DIMENSIONS... [= FILL]", "Sets a tensor's shape, and fills it."),
    entry("sampler", "sampler NAME [linear|nearest] [clamp|repeat|mirror] [COMPARISON]", "Sets how a sampler filters."),
    entry("let", "let NAME = VALUE", "Names a number for later lines."),
    entry("set", "set TARGET = VALUES", "Sets a uniform, a field, an override, or one field across an array."),
    entry("run", "run ENTRY [X [Y [Z]]] [BINDING=MEMORY]...", "Dispatches this many workgroups."),
    entry("swap", "swap FIRST SECOND", "Exchanges the contents of two buffers, textures or tensors."),
    entry("for", "for NAME in FROM..TO", "Repeats the lines up to `end`. TO is left out."),
    entry("frame", "frame", "Repeats the lines up to `end` on every animation frame."),
    entry("end", "end", "Closes `for` or `frame`."),
    entry("slider", "slider TARGET MIN MAX [STEP] [= START]", "Adds a control for a uniform, an override or a new name."),
    entry("show", "show TARGET [table|plot|grid WIDTH|image]", "Chooses what the results show."),
    entry("expect", "expect TARGET = VALUES [within N | N% | N ulp]", "Checks a result. Also takes != < <= > >=."),
];

#[rustfmt::skip]
pub const FUNCTIONS: &[Entry] = &[
    entry("rand", "rand(seed[, low, high])", "Uniform from low up to but not including high, 0 and 1 by default. The same everywhere."),
    entry("randn", "randn(seed)", "Normal, with mean 0 and deviation 1."),
    entry("len", "len(memory)", "The number of elements."),
    entry("width", "width(texture)", "The width in texels."),
    entry("height", "height(texture)", "The height in texels."),
    entry("sum", "sum(target)", "In `expect`: the sum of all its values."),
    entry("floor", "floor(x)", "Rounds down."),
    entry("ceil", "ceil(x)", "Rounds up."),
    entry("round", "round(x)", "Rounds to nearest, halves away from zero."),
    entry("fract", "fract(x)", "x - floor(x)."),
    entry("abs", "abs(x)", "The magnitude."),
    entry("min", "min(a, b)", "The lesser."),
    entry("max", "max(a, b)", "The greater."),
    entry("clamp", "clamp(x, low, high)", "x, kept between low and high."),
    entry("sqrt", "sqrt(x)", "The square root."),
    entry("pow", "pow(x, y)", "x to the power y."),
    entry("exp", "exp(x)", "e to the power x."),
    entry("log", "log(x)", "The natural logarithm."),
    entry("log2", "log2(x)", "The logarithm to base 2."),
    entry("sin", "sin(x)", "The sine, of radians."),
    entry("cos", "cos(x)", "The cosine, of radians."),
    entry("tan", "tan(x)", "The tangent, of radians."),
    entry("tanh", "tanh(x)", "The hyperbolic tangent."),
    entry("atan2", "atan2(y, x)", "The angle of the point (x, y)."),
];

#[rustfmt::skip]
pub const VARIABLES: &[Entry] = &[
    entry("i", "i", "The index of the element being filled or checked."),
    entry("c", "c", "The index of the scalar within that element."),
    entry("x", "x", "The element's index along the innermost axis."),
    entry("y", "y", "Its index along the next axis."),
    entry("z", "z", "Its index along the third axis."),
    entry("mip", "mip", "The mip level being filled."),
    entry("n", "n", "The length of the longest buffer, unless something else is called n."),
    entry("time", "time", "Seconds of play."),
    entry("frame", "frame", "Frames finished so far."),
    entry("mouse", "mouse, mouse.x, mouse.y, mouse.down", "The pointer, in pixels of the image under it."),
    entry("pi", "pi", "3.14159…"),
];
