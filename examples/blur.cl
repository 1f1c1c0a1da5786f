// A 5x5 binomial blur. Try it on a picture:
//     clscope run blur.cl --arg in=@photo.png --save out=blurred.png

// The sampler repeats the edge pixels, so the border needs no special case.
__constant sampler_t clamped =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
__constant float weights[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

__kernel void blur(__read_only image2d_t in, __write_only image2d_t out)
{
    int2 centre = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0.0f;
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++)
            sum += weights[y + 2] * weights[x + 2] * read_imagef(in, clamped, centre + (int2)(x, y));
    write_imagef(out, centre, sum);
}
