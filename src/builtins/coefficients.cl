/* Made by scripts/sollya/generate.sh. Edit coefficients.sollya there, and not this. */

#if PRECISION == 24

#define LN_2 0x1.62e43p-1
#define LN_2_TAIL -0x1.05c61p-29
#define LN_10 0x1.26bb1cp1
#define LN_10_TAIL -0x1.12aabap-25
#define LOG2_E 0x1.715476p0
#define LOG2_E_TAIL 0x1.4ae0cp-26
#define LOG2_10 0x1.a934fp1
#define LOG2_10_TAIL 0x1.2f346ep-24
#define LOG10_2 0x1.344134p-2
#define LOG10_2_TAIL 0x1.09f7ap-26
#define LOG10_E 0x1.bcb7b2p-2
#define TWO_THIRDS 0x1.555556p-1
#define TWO_THIRDS_TAIL -0x1.555556p-26
#define INVERSE_PI 0x1.45f306p-2
#define HALF_PI 0x1.921fb6p0
#define HALF_PI_TAIL -0x1.777a5cp-25
#define HALF_PI_REST -0x1.ee59dap-50
#define ERFC_SHIFT 0x1.8p1
#define GAMMA_SHIFT 0x1.8p0

/* A word of zeroes, and then the bits of 2 / pi. */
static constant word TYPED(two_over_pi)[] = {
    0x00000000,
    0xa2f9836e,
    0x4e441529,
    0xfc2757d1,
    0xf534ddc0,
    0xdb629599,
    0x3c439041,
    0xfe5163ab,
};

/* (exp(x) - 1 - x) / x^2 for |x| < log(2) / 2, to 22 bits. */
static real exp_series(real x)
{
    real sum = 0x1.6cacf8p-10;
    sum = fma(sum, x, 0x1.120ae8p-7);
    sum = fma(sum, x, 0x1.55556ap-5);
    sum = fma(sum, x, 0x1.5554dep-3);
    return fma(sum, x, 0x1p-1);
}

/* 2 (atanh(s) - s) / s^3 for x = s^2 < 1 / 25, to 20 bits. */
static real log_series(real x)
{
    real sum = 0x1.32d77cp-2;
    sum = fma(sum, x, 0x1.996194p-2);
    return fma(sum, x, 0x1.555566p-1);
}

/* 2 (atanh(s) - s - s^3 / 3) / s^5 for x = s^2 < 1 / 25, to 19 bits. */
static real log_series_tail(real x)
{
    real sum = 0x1.de6ec6p-3;
    sum = fma(sum, x, 0x1.2464cp-2);
    return fma(sum, x, 0x1.9999b4p-2);
}

/* (sin(r) - r) / r^3 for x = r^2, to just beyond r = pi / 4, to 22 bits. */
static real sin_series(real x)
{
    real sum = -0x1.9a797cp-13;
    sum = fma(sum, x, 0x1.110b88p-7);
    return fma(sum, x, -0x1.555552p-3);
}

/* (cos(r) - 1) / r^2 for x = r^2, to just beyond r = pi / 4, to 30 bits. */
static real cos_series(real x)
{
    real sum = 0x1.9a5eb4p-16;
    sum = fma(sum, x, -0x1.6c0e26p-10);
    sum = fma(sum, x, 0x1.55554ep-5);
    return fma(sum, x, -0x1p-1);
}

/* (asin(s) - s) / s^3 for x = s^2 < 1 / 4, to 24 bits. */
static real asin_series(real x)
{
    real sum = 0x1.1a258cp-5;
    sum = fma(sum, x, 0x1.10abf6p-6);
    sum = fma(sum, x, 0x1.ff9494p-6);
    sum = fma(sum, x, 0x1.6d4032p-5);
    sum = fma(sum, x, 0x1.3334c8p-4);
    return fma(sum, x, 0x1.555554p-3);
}

/* (atan(t) - t) / t^3 for x = t^2 < 1, to 21 bits. */
static real atan_series(real x)
{
    real sum = 0x1.01fd88p-8;
    sum = fma(sum, x, -0x1.4c3c6p-6);
    sum = fma(sum, x, 0x1.93a2cp-5);
    sum = fma(sum, x, -0x1.491f0ep-4);
    sum = fma(sum, x, 0x1.bd7368p-4);
    sum = fma(sum, x, -0x1.24051ep-3);
    sum = fma(sum, x, 0x1.99935ep-3);
    return fma(sum, x, -0x1.55555p-2);
}

/* erf(a) / a for x = a^2 < 1, to 24 bits. */
static real erf_series(real x)
{
    real sum = 0x1.03a052p-14;
    sum = fma(sum, x, -0x1.874dbp-11);
    sum = fma(sum, x, 0x1.4f7c3cp-8);
    sum = fma(sum, x, -0x1.b7480ep-6);
    sum = fma(sum, x, 0x1.ce1fcep-4);
    sum = fma(sum, x, -0x1.8126d2p-2);
    return fma(sum, x, 0x1.20dd74p0);
}

/* (a + k) exp(a^2) erfc(a) for x = (a - k) / (a + k), k = ERFC_SHIFT, to 22 bits. */
static real erfc_series(real x)
{
    real sum = 0x1.6fdd12p-15;
    sum = fma(sum, x, 0x1.8a4076p-9);
    sum = fma(sum, x, -0x1.a961f2p-10);
    sum = fma(sum, x, -0x1.b86b8p-6);
    sum = fma(sum, x, 0x1.e9ff68p-4);
    sum = fma(sum, x, -0x1.3de8p-2);
    sum = fma(sum, x, 0x1.2e3148p-1);
    sum = fma(sum, x, -0x1.c44c56p-1);
    return fma(sum, x, 0x1.12f22p0);
}

/* a! / ((a + k) / e)^(a + 1 / 2) for x = (a - k) / (a + k), k = GAMMA_SHIFT, to 24 bits. */
static real gamma_series(real x)
{
    real sum = -0x1.e3ddb6p-17;
    sum = fma(sum, x, 0x1.2e3b1p-14);
    sum = fma(sum, x, -0x1.577db6p-12);
    sum = fma(sum, x, 0x1.adda48p-10);
    sum = fma(sum, x, -0x1.0f3782p-7);
    sum = fma(sum, x, 0x1.50431ap-5);
    sum = fma(sum, x, -0x1.a0905p-3);
    return fma(sum, x, 0x1.1765c6p0);
}

/* log(a!) / (a (a - 1)) for x = a - 1 / 2, 0 < a < 1, to 24 bits. */
static real lgamma_series(real x)
{
    real sum = -0x1.a25ef8p-10;
    sum = fma(sum, x, 0x1.4d2e78p-9);
    sum = fma(sum, x, -0x1.93329cp-9);
    sum = fma(sum, x, 0x1.598cep-8);
    sum = fma(sum, x, -0x1.35771ep-7);
    sum = fma(sum, x, 0x1.138beep-6);
    sum = fma(sum, x, -0x1.007874p-5);
    sum = fma(sum, x, 0x1.01ae4ep-4);
    sum = fma(sum, x, -0x1.2aed08p-3);
    return fma(sum, x, 0x1.eeb95cp-2);
}

#endif

#if PRECISION == 53

#define LN_2 0x1.62e42fefa39efp-1
#define LN_2_TAIL 0x1.abc9e3b39803fp-56
#define LN_10 0x1.26bb1bbb55516p1
#define LN_10_TAIL -0x1.f48ad494ea3e9p-53
#define LOG2_E 0x1.71547652b82fep0
#define LOG2_E_TAIL 0x1.777d0ffda0d24p-56
#define LOG2_10 0x1.a934f0979a371p1
#define LOG2_10_TAIL 0x1.7f2495fb7fa6dp-53
#define LOG10_2 0x1.34413509f79fep-2
#define LOG10_2_TAIL 0x1.e623e2566b02ep-55
#define LOG10_E 0x1.bcb7b1526e50ep-2
#define TWO_THIRDS 0x1.5555555555555p-1
#define TWO_THIRDS_TAIL 0x1.5555555555555p-55
#define INVERSE_PI 0x1.45f306dc9c883p-2
#define HALF_PI 0x1.921fb54442d18p0
#define HALF_PI_TAIL 0x1.1a62633145c07p-54
#define HALF_PI_REST -0x1.f1976b7ed8fbcp-110
#define ERFC_SHIFT 0x1.8p1
#define GAMMA_SHIFT 0x1.8p0

/* A word of zeroes, and then the bits of 2 / pi. */
static constant word TYPED(two_over_pi)[] = {
    0x0000000000000000,
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b6bab,
};

/* (exp(x) - 1 - x) / x^2 for |x| < log(2) / 2, to 58 bits. */
static real exp_series(real x)
{
    real sum = 0x1.1f34d5a65b786p-29;
    sum = fma(sum, x, 0x1.af4ef95a2b54ap-26);
    sum = fma(sum, x, 0x1.27e500035a4fap-22);
    sum = fma(sum, x, 0x1.71de0199410e5p-19);
    sum = fma(sum, x, 0x1.a01a0197fabfep-16);
    sum = fma(sum, x, 0x1.a01a01ac22f3dp-13);
    sum = fma(sum, x, 0x1.6c16c16c188dep-10);
    sum = fma(sum, x, 0x1.111111111004bp-7);
    sum = fma(sum, x, 0x1.5555555555552p-5);
    sum = fma(sum, x, 0x1.5555555555557p-3);
    return fma(sum, x, 0x1p-1);
}

/* 2 (atanh(s) - s) / s^3 for x = s^2 < 1 / 25, to 54 bits. */
static real log_series(real x)
{
    real sum = 0x1.16e404da7fb15p-3;
    sum = fma(sum, x, 0x1.0e821e3e747a9p-3);
    sum = fma(sum, x, 0x1.3b2a64928ce87p-3);
    sum = fma(sum, x, 0x1.745ca8007b621p-3);
    sum = fma(sum, x, 0x1.c71c72f00d136p-3);
    sum = fma(sum, x, 0x1.24924923cdbe1p-2);
    sum = fma(sum, x, 0x1.999999999ap-2);
    return fma(sum, x, 0x1.5555555555555p-1);
}

/* 2 (atanh(s) - s - s^3 / 3) / s^5 for x = s^2 < 1 / 25, to 53 bits. */
static real log_series_tail(real x)
{
    real sum = 0x1.f3df378e82cfcp-4;
    sum = fma(sum, x, 0x1.dd3feff66a3d1p-4);
    sum = fma(sum, x, 0x1.11259dcaaaab5p-3);
    sum = fma(sum, x, 0x1.3b134c87330bdp-3);
    sum = fma(sum, x, 0x1.745d185273becp-3);
    sum = fma(sum, x, 0x1.c71c71c5b90aap-3);
    sum = fma(sum, x, 0x1.2492492492a5ap-2);
    return fma(sum, x, 0x1.9999999999999p-2);
}

/* (sin(r) - r) / r^3 for x = r^2, to just beyond r = pi / 4, to 52 bits. */
static real sin_series(real x)
{
    real sum = 0x1.5e0cf35a1fa1ap-33;
    sum = fma(sum, x, -0x1.ae60142c65344p-26);
    sum = fma(sum, x, 0x1.71de37a5880bfp-19);
    sum = fma(sum, x, -0x1.a01a019e98042p-13);
    sum = fma(sum, x, 0x1.1111111110c61p-7);
    return fma(sum, x, -0x1.5555555555555p-3);
}

/* (cos(r) - 1) / r^2 for x = r^2, to just beyond r = pi / 4, to 60 bits. */
static real cos_series(real x)
{
    real sum = -0x1.8ffe5dd3879ap-37;
    sum = fma(sum, x, 0x1.1eea8a056afb4p-29);
    sum = fma(sum, x, -0x1.27e4f8f83a854p-22);
    sum = fma(sum, x, 0x1.a01a019e0284ap-16);
    sum = fma(sum, x, -0x1.6c16c16c15f2cp-10);
    sum = fma(sum, x, 0x1.5555555555552p-5);
    return fma(sum, x, -0x1p-1);
}

/* (asin(s) - s) / s^3 for x = s^2 < 1 / 4, to 53 bits. */
static real asin_series(real x)
{
    real sum = 0x1.da672fdfe8d09p-6;
    sum = fma(sum, x, -0x1.f07d842b7d56p-7);
    sum = fma(sum, x, 0x1.205df59e5beb8p-6);
    sum = fma(sum, x, 0x1.60a47ddd4fab7p-8);
    sum = fma(sum, x, 0x1.52df0d1ccac88p-7);
    sum = fma(sum, x, 0x1.780cd7fb57d8bp-7);
    sum = fma(sum, x, 0x1.c9d1cecf1963ap-7);
    sum = fma(sum, x, 0x1.1c4d1bf9d33c9p-6);
    sum = fma(sum, x, 0x1.6e8bb2fe23247p-6);
    sum = fma(sum, x, 0x1.f1c71c14da09dp-6);
    sum = fma(sum, x, 0x1.6db6db6e4397cp-5);
    sum = fma(sum, x, 0x1.3333333332dcdp-4);
    return fma(sum, x, 0x1.5555555555556p-3);
}

/* (atan(t) - t) / t^3 for x = t^2 < 1, to 53 bits. */
static real atan_series(real x)
{
    real sum = 0x1.35885118710a8p-16;
    sum = fma(sum, x, -0x1.ab24da7ed72d2p-13);
    sum = fma(sum, x, 0x1.17739e22a0614p-10);
    sum = fma(sum, x, -0x1.d0062b45214eep-9);
    sum = fma(sum, x, 0x1.14e9dc1a94e1p-7);
    sum = fma(sum, x, -0x1.00513817b6f1bp-6);
    sum = fma(sum, x, 0x1.860897b3229ebp-6);
    sum = fma(sum, x, -0x1.00e6eecea8f8fp-5);
    sum = fma(sum, x, 0x1.338e31eb442edp-5);
    sum = fma(sum, x, -0x1.5d30140aece3fp-5);
    sum = fma(sum, x, 0x1.842dbe9b0f3a3p-5);
    sum = fma(sum, x, -0x1.aebfe7b4189a9p-5);
    sum = fma(sum, x, 0x1.e1d0f9696f69dp-5);
    sum = fma(sum, x, -0x1.11100ee084229p-4);
    sum = fma(sum, x, 0x1.3b139b6a88ba1p-4);
    sum = fma(sum, x, -0x1.745d160a7e368p-4);
    sum = fma(sum, x, 0x1.c71c71bc3951cp-4);
    sum = fma(sum, x, -0x1.2492492478f88p-3);
    sum = fma(sum, x, 0x1.99999999996c1p-3);
    return fma(sum, x, -0x1.5555555555555p-2);
}

/* erf(a) / a for x = a^2 < 1, to 56 bits. */
static real erf_series(real x)
{
    real sum = -0x1.ab15c51d25669p-31;
    sum = fma(sum, x, 0x1.d6e3ddfeb0021p-27);
    sum = fma(sum, x, -0x1.5bfe7638444bbp-23);
    sum = fma(sum, x, 0x1.b97e44280cf9p-20);
    sum = fma(sum, x, -0x1.f4ca204c771c4p-17);
    sum = fma(sum, x, 0x1.f9a2b75531772p-14);
    sum = fma(sum, x, -0x1.c02db0149d904p-11);
    sum = fma(sum, x, 0x1.565bccf7e2856p-8);
    sum = fma(sum, x, -0x1.b82ce311ee09bp-6);
    sum = fma(sum, x, 0x1.ce2f21a0408d1p-4);
    sum = fma(sum, x, -0x1.812746b0379b2p-2);
    return fma(sum, x, 0x1.20dd750429b6dp0);
}

/* (a + k) exp(a^2) erfc(a) for x = (a - k) / (a + k), k = ERFC_SHIFT, to 51 bits. */
static real erfc_series(real x)
{
    real sum = 0x1.b5b90df9db07ap-29;
    sum = fma(sum, x, 0x1.da93b1537116ep-26);
    sum = fma(sum, x, 0x1.cbe4fd970280dp-26);
    sum = fma(sum, x, -0x1.b4089b9f6acafp-23);
    sum = fma(sum, x, -0x1.957741b90967cp-22);
    sum = fma(sum, x, 0x1.05d505c8f7fcdp-20);
    sum = fma(sum, x, 0x1.6fbdc601122c2p-19);
    sum = fma(sum, x, -0x1.3df361986dacap-18);
    sum = fma(sum, x, -0x1.24e46242c5b2dp-16);
    sum = fma(sum, x, 0x1.fdefaa2421132p-16);
    sum = fma(sum, x, 0x1.c320fbe268a25p-14);
    sum = fma(sum, x, -0x1.2238c98fcb939p-12);
    sum = fma(sum, x, -0x1.1f78c7a466839p-11);
    sum = fma(sum, x, 0x1.8dae394a72407p-9);
    sum = fma(sum, x, -0x1.3dd3e874cc359p-10);
    sum = fma(sum, x, -0x1.b78993d48cfa1p-6);
    sum = fma(sum, x, 0x1.e995f11b65496p-4);
    sum = fma(sum, x, -0x1.3deb21415f1bcp-2);
    sum = fma(sum, x, 0x1.2e326945ddf6dp-1);
    sum = fma(sum, x, -0x1.c44c471baa356p-1);
    return fma(sum, x, 0x1.12f21ddd9f5e3p0);
}

/* a! / ((a + k) / e)^(a + 1 / 2) for x = (a - k) / (a + k), k = GAMMA_SHIFT, to 52 bits. */
static real gamma_series(real x)
{
    real sum = -0x1.18b553c3ebae4p-40;
    sum = fma(sum, x, -0x1.c83e01defbde3p-35);
    sum = fma(sum, x, 0x1.ce1f90b86cf68p-33);
    sum = fma(sum, x, -0x1.7ca9ddbd8748cp-31);
    sum = fma(sum, x, 0x1.2e92940f628c2p-28);
    sum = fma(sum, x, -0x1.6c4f308bfa5eap-26);
    sum = fma(sum, x, 0x1.bc70ef5060889p-24);
    sum = fma(sum, x, -0x1.1eae504360a63p-21);
    sum = fma(sum, x, 0x1.6063b97d0e807p-19);
    sum = fma(sum, x, -0x1.b8b2527db0cdcp-17);
    sum = fma(sum, x, 0x1.15a7a1d5f3582p-14);
    sum = fma(sum, x, -0x1.58881b0cc33f9p-12);
    sum = fma(sum, x, 0x1.aeeb41a3dc2cfp-10);
    sum = fma(sum, x, -0x1.0f3524f0a75e9p-7);
    sum = fma(sum, x, 0x1.50410c90eb0dep-5);
    sum = fma(sum, x, -0x1.a09052ee552aep-3);
    return fma(sum, x, 0x1.1765c6edb3429p0);
}

/* log(a!) / (a (a - 1)) for x = a - 1 / 2, 0 < a < 1, to 54 bits. */
static real lgamma_series(real x)
{
    real sum = 0x1.78ec78bb828bp-17;
    sum = fma(sum, x, -0x1.36ef1495fd231p-16);
    sum = fma(sum, x, 0x1.e262958f4f0c3p-17);
    sum = fma(sum, x, -0x1.686808c1cc631p-16);
    sum = fma(sum, x, 0x1.63539261920e2p-15);
    sum = fma(sum, x, -0x1.1cf5f31813d4ep-14);
    sum = fma(sum, x, 0x1.bac67fec560e9p-14);
    sum = fma(sum, x, -0x1.6184f7523db2p-13);
    sum = fma(sum, x, 0x1.1c734ed0ebb36p-12);
    sum = fma(sum, x, -0x1.cb5030614bcdp-12);
    sum = fma(sum, x, 0x1.750b2355fcb9bp-11);
    sum = fma(sum, x, -0x1.313e530e84a6fp-10);
    sum = fma(sum, x, 0x1.f814b433461e9p-10);
    sum = fma(sum, x, -0x1.a5035375bd0a5p-9);
    sum = fma(sum, x, 0x1.64f0665f6d00fp-8);
    sum = fma(sum, x, -0x1.34dbda1290745p-7);
    sum = fma(sum, x, 0x1.1334235260402p-6);
    sum = fma(sum, x, -0x1.007aa83cef96ap-5);
    sum = fma(sum, x, 0x1.01af62a292b2ep-4);
    sum = fma(sum, x, -0x1.2aed059bd6085p-3);
    return fma(sum, x, 0x1.eeb95b094c191p-2);
}

#endif
