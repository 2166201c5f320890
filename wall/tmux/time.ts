/** `strftime`, in the C locale. */

const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const MONTHS =
  "January February March April May June July August September October November December".split(
    " ",
  );
const COMBINED: Record<string, string | undefined> = {
  c: "%a %b %e %T %Y",
  D: "%m/%d/%y",
  x: "%m/%d/%y",
  F: "%Y-%m-%d",
  T: "%H:%M:%S",
  X: "%H:%M:%S",
  R: "%H:%M",
  r: "%I:%M:%S %p",
};

export function formatTime(format: string, date: Date): string {
  return format.replace(/%(-?)([a-zA-Z%])/g, (all, isBare, letter) => {
    if (COMBINED[letter]) return formatTime(COMBINED[letter], date);
    const hours = date.getHours(), day = DAYS[date.getDay()], month = MONTHS[date.getMonth()];
    const two = (number: number, fill = "0"): string => `${number}`.padStart(isBare ? 0 : 2, fill);
    const offset = Math.abs(date.getTimezoneOffset());
    const fields: Record<string, string | number | undefined> = {
      "%": "%",
      a: day.slice(0, 3),
      A: day,
      b: month.slice(0, 3),
      h: month.slice(0, 3),
      B: month,
      d: two(date.getDate()),
      e: two(date.getDate(), " "),
      m: two(date.getMonth() + 1),
      H: two(hours),
      k: two(hours, " "),
      I: two(hours % 12 || 12),
      l: two(hours % 12 || 12, " "),
      M: two(date.getMinutes()),
      S: two(date.getSeconds()),
      p: hours < 12 ? "AM" : "PM",
      P: hours < 12 ? "am" : "pm",
      y: two(date.getFullYear() % 100),
      Y: date.getFullYear(),
      s: Math.floor(date.getTime() / 1000),
      u: date.getDay() || 7,
      w: date.getDay(),
      z: `${date.getTimezoneOffset() > 0 ? "-" : "+"}${two(Math.floor(offset / 60))}${
        two(offset % 60)
      }`,
    };
    return `${fields[letter] ?? all}`;
  });
}
