// The words that highlighting tells apart. Functions need no list: a bracket follows them.

export interface Words {
  keywords: Set<string>;
  types: RegExp;
  /** Built-in variables and semantics. */
  builtins: RegExp;
}

const set = (...lists: string[]) => new Set(lists.join(" ").split(/\s+/));

const control = "break case const continue default discard else for if return struct switch while";
const cFamily = `${control} do in inout out precise uniform volatile`;
const hlslKeywords = `${cFamily} cbuffer centroid class column_major enum export extern globallycoherent groupshared
  inline interface linear namespace nointerpolation noperspective operator packoffset register row_major sample sizeof
  snorm static tbuffer template this typedef typename unorm unsigned using`;
const hlslTypes = String.raw`void|vector|matrix|(bool|u?int|dword|half|float|double|min1[026](float|u?int)|(float|u?int)(8|16|32|64)_t)([1-4](x[1-4])?)?|(RW|Append|Consume|RasterizerOrdered|W)?(Structured|ByteAddress|Constant)?Buffer|(RW|W)?Texture\w+|Sampler\w+`;
const hlslBuiltins = /^SV_\w+$/i;

export const words: Record<string, Words> = {
  wgsl: {
    keywords: set(
      control,
      `alias const_assert continuing diagnostic enable fn let loop override requires var
      function immediate private read read_write storage uniform workgroup write`,
    ),
    types: /^(bool|f16|[fiu](32|64)|vec[234][fhiu]?|mat[234]x[234][fh]?|array|atomic|ptr|binding_array|sampler(_comparison)?|texture_\w+)$/,
    builtins: /^((global|local)_invocation_(id|index)|workgroup_id|num_(workgroups|subgroups)|subgroup_(size|id|invocation_id)|(vertex|instance|sample)_index|front_facing|frag_depth)$/,
  },
  hlsl: { keywords: set(hlslKeywords), types: new RegExp(`^(${hlslTypes})$`), builtins: hlslBuiltins },
  slang: {
    keywords: set(
      hlslKeywords,
      `__generic __init __subscript as associatedtype defer extension func get import internal is let module
      none private property public set This typealias var where`,
    ),
    types: new RegExp(`^(${hlslTypes}|Atomic|Optional|ParameterBlock|Tuple|Array)$`),
    builtins: hlslBuiltins,
  },
  glsl: {
    keywords: set(
      cFamily,
      `attribute buffer centroid coherent flat highp invariant layout lowp mediump noperspective precision
      readonly restrict sample shared smooth varying writeonly`,
    ),
    types: /^(void|bool|u?int|float|double|atomic_uint|(b?float|u?int)(8|16|32|64)_t|floate[45]m[23]_t|([biud]|[fiu](8|16|32|64)|bf16|fe[45]m[23])?(vec[234]|mat[234](x[234])?)|[iu]?(sampler|image|texture)([123]D|Cube|Buffer)\w*|sampler(Shadow)?|tensorARM)$/,
    builtins: /^gl_\w+$/,
  },
  msl: {
    keywords: set(
      cFamily,
      "auto constant constexpr device fragment kernel namespace static template thread threadgroup typedef using vertex",
    ),
    types: /^(void|(packed_)?(bool|u?(char|short|int|long)|half|float)([234](x[234])?)?|atomic_(u?int|float)|(texture|depth)(\dd|cube)\w*|sampler|array)$/,
    builtins: /^metal$/,
  },
};
