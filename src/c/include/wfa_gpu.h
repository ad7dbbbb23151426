/* Lets the spelling "include/wfa_gpu.h" work wherever <wfa_gpu.h> does. */
#include <wfa_gpu.h>
