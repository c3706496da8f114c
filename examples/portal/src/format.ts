export function cores(amount: number): string {
  return amount > 0 && amount < 1 ? `${Math.round(amount * 1000)}m` : `${Number(amount.toFixed(2))}`;
}

export function bytes(amount: number): string {
  return amount < 2 ** 30
    ? `${Math.round(amount / 2 ** 20)} MiB`
    : `${Number((amount / 2 ** 30).toFixed(1))} GiB`;
}
