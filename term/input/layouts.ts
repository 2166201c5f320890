/** Where the usual layouts of other scripts have their letters, for terminals that do not say. */

// deno-fmt-ignore
const LAYOUTS = [
  // Russian, then what Ukrainian, Belarusian and Serbian have in its place.
  ["ёйцукенгшщзхъфывапролджэячсмитьбю", "`qwertyuiop[]asdfghjkl;'zxcvbnm,."],
  ["їієґўљњђћџј", "]s'\\oqw]'xj"],
  ["ςερτυθιοπασδφγηξκλζχψωβνμ", "wertyuiopasdfghjklzxcvbnm"],
  ["קראטוןםפשדגכעיחלךףזסבהנמצתץ", "ertyuiopasdfghjkl;zxcvbnm,."],
  ["ذضصثقفغعهخحجدشسيبلاتنمكطئءؤرىةوزظ", "`qwertyuiop[]asdfghjkl;'zxcvnm,./"],
  ["ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ", "qwertyuiopasdfghjklzxcvbnm"],
  ["ๆไำพะัีรนยบลฟหกดเ้่าสวงผปแอิืทมใฝ", "qwertyuiop[]asdfghjkl;'zxcvbnm,./"],
];

/** The US key in the place of the small `letter`. */
export function placeOfLetter(letter: string): string | undefined {
  const [letters, places] = LAYOUTS.find(([letters]) => letters.includes(letter)) ?? [];
  return places?.[letters!.indexOf(letter)];
}
