// The strength of edges in a grey image of bytes. Pixels beyond the border repeat it.
//
//   cruller run sobel.cl --global 4,4 --arg width=4 --arg height=4 --arg image=range:16
//       --arg edges=zeros:16 --print edges

constant int weights[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};

kernel void sobel(int width, int height, global const uchar *image, global uchar *edges)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    int across = 0, down = 0;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            const int pixel = image[clamp(y + row - 1, 0, height - 1) * width +
                                    clamp(x + column - 1, 0, width - 1)];
            across += weights[row][column] * pixel;
            down += weights[column][row] * pixel;
        }
    }
    edges[y * width + x] = convert_uchar_sat(abs(across) + abs(down));
}
