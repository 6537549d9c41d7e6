export { EC2 } from "@aws-sdk/client-ec2";
export { Route53 } from "@aws-sdk/client-route-53";
