/* What each of CUDA's and HIP's headers gives a kernel. There is nothing here for the host. */
#include <assert.h>
#include <math.h>
#include <minicc/halves.h>
#include <minicc/intrinsics.h>
#include <minicc/threads.h>
#include <minicc/vectors.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
