__kernel void spin(__global volatile int *flag)
{
    while (*flag != -1)
        ;
}
