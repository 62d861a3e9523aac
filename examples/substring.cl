// Counts where a pattern occurs in a text. Each work-item tries `share` starting places.
//
//   cruller run substring.cl --global 2 --arg text=1,2,1,2,1,3,1,2 --arg text_length=8
//       --arg pattern=1,2 --arg pattern_length=2 --arg share=4 --arg matches=zeros:1 --print matches

kernel void substring(global const uchar *text, uint text_length, constant uchar *pattern,
                      uint pattern_length, uint share, global uint *matches)
{
    const uint first = get_global_id(0) * share;
    uint found = 0;
    for (uint start = first; start < first + share; start++) {
        if (start + pattern_length > text_length)
            break;
        uint i = 0;
        while (i < pattern_length && text[start + i] == pattern[i])
            i++;
        if (i == pattern_length)
            found++;
    }
    if (found)
        atomic_add(matches, found);
}
