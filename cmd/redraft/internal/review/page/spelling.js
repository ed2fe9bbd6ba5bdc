// Respells text that was selected in the source as its field wants it.
// A text that has no sure reading stays as it is, for the person to see and change.

export function respell(text, shape) {
  if (shape.format === "date") return asDate(text) ?? text;
  if (shape.allows("number") && !shape.allows("string")) return asNumber(text) ?? text;
  return text;
}

// asNumber reads one number among other signs, as in "$1,249.00" or "3,40 €".
function asNumber(text) {
  const found = /^([^\d]*?)((?:(?<!\p{L})\.)?\d(?:[\d.,'’\s]*\d)?)([^\d]*)$/u.exec(text);
  if (!found) return undefined;
  const [, before, figures, after] = found;
  const hasScale = /^\s*(k|m|bn?|mio|thousand|million|billion)\b/i.test(after);
  // Brackets may mean a debit, or nothing.
  if (hasScale || (before.includes("(") && after.includes(")"))) return undefined;

  const plain = /^(\d*)(?:\.(\d+))?$/;
  const withPoint = /^([1-9]\d{0,2}(?:(?:,\d{2})*[,'’\s]\d{3})+)(?:\.(\d+))?$/;
  const withComma = /^(\d+|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,(\d+))?$/;
  const parts = plain.exec(figures) ?? withPoint.exec(figures) ?? withComma.exec(figures);
  if (!parts) return undefined;
  const whole = parts[1].replace(/\D/g, "").replace(/^0+/, "") || "0";
  const isNegative = /(^|\P{L})[-−]\p{Sc}?$/u.test(before) || after === "-";
  return (isNegative ? "-" : "") + whole + (parts[2] ? `.${parts[2]}` : "");
}

const months = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

// asDate reads a date that has its year, and whose day cannot be taken for its month.
function asDate(text) {
  const numbers = text.match(/\d+/g) ?? [];
  const year = numbers.find((number) => number.length === 4);
  const rest = numbers.filter((number) => number.length <= 2).map(Number);
  const named = 1 + months.findIndex((month) => new RegExp(`\\b${month}`, "i").test(text));
  let month, day;
  if (named && rest.length === 1) {
    [month, day] = [named, rest[0]];
  } else if (rest.length === 2 && numbers[0] === year) {
    [month, day] = rest;
  } else if (rest.length === 2 && (Math.max(...rest) > 12 || rest[0] === rest[1])) {
    [month, day] = [Math.min(...rest), Math.max(...rest)];
  }
  if (!year || !month) return undefined;
  return [year, month, day].map((part) => String(part).padStart(2, "0")).join("-");
}
