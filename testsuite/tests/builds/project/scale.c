#include "scale.h"

_Float16 factor = FACTOR;

_Float16 scale(_Float16 x) { return x * factor; }
