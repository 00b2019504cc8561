/* Written by fit.py. Coefficients are in rising order. */
/* clang-format off */

/* exp(r) = 1 + r + r^2 P(r); P on [-0.3467, 0.3467] */
#define EXP_FLOAT \
    0x1.fffffcp-2f, 0x1.555492p-3f, 0x1.5558b0p-5f, \
    0x1.12398ap-7f, 0x1.6a4d6ep-10f
#define EXP_DOUBLE \
    0x1.000000000000ap-1, 0x1.5555555555506p-3, 0x1.555555555072fp-5, \
    0x1.1111111125724p-7, 0x1.6c16c184590e0p-10, 0x1.a01a01345c450p-13, \
    0x1.a01999af04ba0p-16, 0x1.71df12685a047p-19, 0x1.28adb7d9e6d6ep-22, \
    0x1.ad99a4f1a9b76p-26

/* 2^r = 1 + r P(r); P on [-0.5, 0.5] */
#define EXP2_FLOAT \
    0x1.62e430p-1f, 0x1.ebfbdcp-3f, 0x1.c6af7ap-5f, \
    0x1.3b2dd2p-7f, 0x1.5f0948p-10f, 0x1.417a9cp-13f

/* log(1 + f) = f + f^2 P(f); P on [-0.2929, 0.4143] */
#define LOG_FLOAT \
    -0x1.fffff8p-2f, 0x1.555550p-2f, -0x1.000432p-2f, \
    0x1.99a414p-3f, -0x1.5425bap-3f, 0x1.226eb0p-3f, \
    -0x1.0f4102p-3f, 0x1.085bc8p-3f, -0x1.383172p-4f

/* log2(1 + f) = f P(f); P on [-0.2929, 0.4143] */
#define FAST_LOG2_FLOAT \
    0x1.715474p+0f, -0x1.715514p-1f, 0x1.ec796ap-2f, \
    -0x1.70eb7ap-2f, 0x1.25bf6cp-2f, -0x1.fc5d32p-3f, \
    0x1.e2b6aap-3f, -0x1.332480p-3f

/* 2 atanh(s) = 2 s + s^3 P(s^2); P on [0, 0.0295] */
#define ATANH_DOUBLE \
    0x1.5555555555593p-1, 0x1.999999997f979p-2, 0x1.2492494235e83p-2, \
    0x1.c71c51cb84d82p-3, 0x1.74664caf0d35bp-3, 0x1.39a03d9b6c7e2p-3, \
    0x1.2f155428a7ed3p-3

/* 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2); P on [0, 0.0295] */
#define PRECISE_ATANH_FLOAT \
    0x1.999a00p-2f, 0x1.245274p-2f, 0x1.dfa506p-3f
#define PRECISE_ATANH_DOUBLE \
    0x1.9999999999995p-2, 0x1.2492492493192p-2, 0x1.c71c71c5573edp-3, \
    0x1.745d1845eb404p-3, 0x1.3b135d85ee61dp-3, 0x1.11217bf2c4ec7p-3, \
    0x1.de142fbc75cbap-4, 0x1.ec13d04b4705bp-4

/* cbrt(t) = P(t); P on [0.5, 4] */
#define CBRT_FLOAT \
    0x1.e22b2cp-2f, 0x1.a27e1ap-1f, -0x1.9e68f2p-2f, \
    0x1.213ba4p-3f, -0x1.ae46ecp-6f, 0x1.00f634p-9f
#define CBRT_DOUBLE \
    0x1.e22b2ca7506dcp-2, 0x1.a27e1955d7443p-1, -0x1.9e68f06798a38p-2, \
    0x1.213ba24f5371cp-3, -0x1.ae46e87d7fa57p-6, 0x1.00f63022a66e4p-9

/* sin(r) = r + r^3 P(r^2); P on [0, 0.617] */
#define SIN_FLOAT \
    -0x1.555546p-3f, 0x1.11077cp-7f, -0x1.9955cap-13f
#define SIN_DOUBLE \
    -0x1.5555555555549p-3, 0x1.111111110f8a4p-7, -0x1.a01a019c15b0ap-13, \
    0x1.71de357aa68f6p-19, -0x1.ae5e6832fdcbep-26, 0x1.5d938143fc873p-33

/* sin(r) = r + r^3 P(r^2); P on [0, 2.47] */
#define FAST_SIN_FLOAT \
    -0x1.55554cp-3f, 0x1.110ed4p-7f, -0x1.9f6ec4p-13f, \
    0x1.5d9c74p-19f

/* cos(r) = 1 + r^2 P(r^2); P on [0, 0.617] */
#define COS_FLOAT \
    -0x1.000000p-1f, 0x1.55554ap-5f, -0x1.6c0c1ap-10f, \
    0x1.99e0e6p-16f
#define COS_DOUBLE \
    -0x1.0000000000000p-1, 0x1.555555555554cp-5, -0x1.6c16c16c1521dp-10, \
    0x1.a01a019cbf0d4p-16, -0x1.27e4f81265335p-22, 0x1.1ee9f1108d168p-29, \
    -0x1.8fb10a14f9145p-37

/* sinh(x) = x + x^3 P(x^2); P on [0, 1] */
#define SINH_FLOAT \
    0x1.555556p-3f, 0x1.1110e2p-7f, 0x1.a02156p-13f, \
    0x1.75a6f0p-19f
#define SINH_DOUBLE \
    0x1.5555555555556p-3, 0x1.1111111111020p-7, 0x1.a01a01a036cc3p-13, \
    0x1.71de3a3b5f7adp-19, 0x1.ae646fa66ed05p-26, 0x1.611714ca4cda1p-33, \
    0x1.b5beb6031b5f4p-41

/* tanh(x) = x + x^3 P(x^2); P on [0, 0.390625] */
#define TANH_FLOAT \
    -0x1.555534p-2f, 0x1.110762p-3f, -0x1.b8439ap-5f, \
    0x1.525328p-6f, -0x1.769df8p-8f
#define TANH_DOUBLE \
    -0x1.5555555555503p-2, 0x1.111111110b08cp-3, -0x1.ba1ba1b52f021p-5, \
    0x1.664f4781ae45ep-6, -0x1.226e16d3f7c15p-7, 0x1.d6cf3c02d11fap-9, \
    -0x1.7d6964eb092b3p-10, 0x1.336ac6e3c1143p-11, -0x1.df79af5e66e4cp-13, \
    0x1.43dfc3923f6c4p-14, -0x1.0e3a71d630990p-16

/* atan(x) = x + x^3 P(x^2); P on [0, 1] */
#define ATAN_FLOAT \
    -0x1.5554e6p-2f, 0x1.997aeap-3f, -0x1.231bcap-3f, \
    0x1.b56bc4p-4f, -0x1.36862ap-4f, 0x1.64d824p-5f, \
    -0x1.0fbaecp-6f, 0x1.8602a4p-9f
#define ATAN_DOUBLE \
    -0x1.555555555552ap-2, 0x1.9999999995ae4p-3, -0x1.249249239233ap-3, \
    0x1.c71c7184284cbp-4, -0x1.745d11fb50744p-4, 0x1.3b136a196bf5bp-4, \
    -0x1.110e6da5c172fp-4, 0x1.e1bcf8985bdaap-5, -0x1.ae64511855efcp-5, \
    0x1.82eebbd0925f7p-5, -0x1.59d81207d1a5bp-5, 0x1.2c9859954a960p-5, \
    -0x1.eb49ef83df933p-6, 0x1.69d96532179e0p-6, -0x1.ca9944db03d20p-7, \
    0x1.dc06c487d0398p-8, -0x1.7ea8b905fb4ccp-9, 0x1.ba3ff1c3dd8d3p-11, \
    -0x1.44a69ce918279p-13, 0x1.c4a7498107725p-17

/* asin(x) = x + x^3 P(x^2); P on [0, 0.25] */
#define ASIN_FLOAT \
    0x1.5555cap-3f, 0x1.33016cp-4f, 0x1.7489e6p-5f, \
    0x1.8bb840p-6f, 0x1.59c9dcp-5f
#define ASIN_DOUBLE \
    0x1.5555555555387p-3, 0x1.333333336f8a0p-4, 0x1.6db6db41d2f2fp-5, \
    0x1.f1c72c6d8a25bp-6, 0x1.6e89ef75b976bp-6, 0x1.1c6c27e94af03p-6, \
    0x1.c6f87bb5eb8cbp-7, 0x1.8ee4acabe9fcfp-7, 0x1.aab3ac5c7ea4ep-8, \
    0x1.40b1c1a103990p-6, -0x1.0af476bb8a626p-6, 0x1.05ce2b75a5870p-5

/* erf(x) = x + x P(x^2); P on [0, 1] */
#define ERF_FLOAT \
    0x1.06eba8p-3f, -0x1.812740p-2f, 0x1.ce2d50p-4f, \
    -0x1.b7fe90p-6f, 0x1.542e10p-8f, -0x1.a50b0ep-11f, \
    0x1.4c344ep-14f
#define ERF_DOUBLE \
    0x1.06eba8214db68p-3, -0x1.812746b03799dp-2, 0x1.ce2f21a03f823p-4, \
    -0x1.b82ce311a4aa5p-6, 0x1.565bccedecedbp-8, -0x1.c02dae8844d9ap-11, \
    0x1.f9a29159d4e54p-14, -0x1.f4c7ce7d27597p-17, 0x1.b9671a71858cap-20, \
    -0x1.5b6f79b1ba6eap-23, 0x1.d301d6ede61ddp-27, -0x1.9f7691be0dc99p-31

/* erfc(1 + t) = 2^P(t); P on [0, 3] */
#define ROUGH_ERFC_FLOAT \
    -0x1.558eaep+1f, -0x1.e75304p+1f, -0x1.37671ep+0f, \
    -0x1.e7fd3ep-5f, 0x1.baf286p-7f, -0x1.c781b2p-10f, \
    -0x1.e99166p-13f, 0x1.b5dbb4p-14f

/* (1 + 2 x) exp(x^2) erfc(x) = 1 + P((x - 3) / (x + 3)); P on [-1, 0.81] */
#define ERFC_FLOAT \
    0x1.03148cp-2f, -0x1.15c070p-3f, -0x1.85a400p-5f, \
    0x1.098128p-3f, -0x1.e87a4ep-4f, 0x1.17ee54p-4f, \
    -0x1.869a22p-6f, 0x1.3bf4bep-9f, 0x1.06ffeap-9f, \
    -0x1.3583a2p-11f, -0x1.65dee2p-13f
#define ERFC_DOUBLE \
    0x1.03148b5f9261dp-2, -0x1.15c084bb9e8e4p-3, -0x1.85a15c58aa5b2p-5, \
    0x1.098366a5b3eafp-3, -0x1.e88b803a4a0a8p-4, 0x1.17ca287815087p-4, \
    -0x1.8574c40b69a3fp-6, 0x1.4b884dfd1a5d9p-9, 0x1.ef1bdcf0b3061p-10, \
    -0x1.98db478d0c478p-11, -0x1.b912498128aedp-14, 0x1.0659729c8d4adp-13, \
    0x1.4c178b076551bp-18, -0x1.51275085c2afcp-16, -0x1.87020175adf4bp-21, \
    0x1.d0ba25d0b69bfp-19, 0x1.776aac85e0f9fp-22, -0x1.43c544f3ce727p-21, \
    -0x1.19bb0e28ffe08p-23, 0x1.84a67e2fb2c4bp-24, 0x1.180dfe59af74bp-25, \
    -0x1.15d63a30e2516p-27, -0x1.155e1d5c48891p-28
